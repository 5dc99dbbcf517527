// Generated from redis-8.8, valkey-9.1, redis-7.4, redis-7.2, redis-6.2. commands.ts explains the notation.
// To write it again: npx vitest run test/servers/commands.test.ts --update
export const COMMAND_TABLE = `
other none:
  acl acl|cat acl|deluser acl|dryrun acl|genpass acl|getuser acl|help acl|list acl|load acl|log acl|save
  acl|setuser acl|users acl|whoami asking auth bgrewriteaof bgsave client client|caching client|capa
  client|getname client|getredir client|help client|id client|import-source client|info client|kill
  client|list client|no-evict client|no-touch client|pause client|reply client|setinfo client|setname
  client|tracking client|trackinginfo client|unblock client|unpause cluster cluster|addslots
  cluster|addslotsrange cluster|bumpepoch cluster|cancelslotmigrations cluster|count-failure-reports
  cluster|countkeysinslot cluster|delslots cluster|delslotsrange cluster|failover cluster|flushslots
  cluster|forget cluster|getkeysinslot cluster|getslotmigrations cluster|help cluster|info cluster|keyslot
  cluster|links cluster|meet cluster|migrateslots cluster|migration cluster|myid cluster|myshardid
  cluster|nodes cluster|replicas cluster|replicate cluster|reset cluster|saveconfig cluster|set-config-epoch
  cluster|setslot cluster|shards cluster|slaves cluster|slot-stats cluster|slots cluster|syncslots command
  commandlog commandlog|get commandlog|help commandlog|len commandlog|reset command|count command|docs
  command|getkeys command|getkeysandflags command|help command|info command|list config config|get
  config|help config|resetstat config|rewrite config|set debug discard echo exec failover function
  function|dump function|help function|kill function|list function|stats hello hotkeys hotkeys|get
  hotkeys|help hotkeys|reset hotkeys|start hotkeys|stop info lastsave latency latency|doctor latency|graph
  latency|help latency|histogram latency|history latency|latest latency|reset memory memory|doctor
  memory|help memory|malloc-stats memory|purge memory|stats module module|help module|list module|load
  module|loadex module|unload monitor multi object object|help pfselftest ping psubscribe psync publish
  pubsub pubsub|channels pubsub|help pubsub|numpat pubsub|numsub pubsub|shardchannels pubsub|shardnumsub
  punsubscribe quit readonly readwrite replconf replicaof reset role save script script|debug script|exists
  script|flush script|help script|kill script|load script|show select shutdown slaveof slowlog slowlog|get
  slowlog|help slowlog|len slowlog|reset subscribe sync time unsubscribe unwatch wait waitaof xgroup
  xgroup|help xinfo xinfo|help
other range 1 -1 1:
  ssubscribe sunsubscribe watch
other range 1 1 1:
  spublish
read counted 1 0 1:
  sintercard zdiff zinter zintercard zunion
read counted 2 0 1:
  eval_ro evalsha_ro fcall_ro
read none:
  clusterscan dbsize host: keys lolwut post randomkey scan
read range 1 -1 1:
  exists mget pfcount sdiff sinter sunion touch
read range 1 1 1:
  arcount arget argetrange argrep arinfo arlastitems arlen armget arnext arop arscan bitcount bitfield_ro
  bitpos digest dump expiretime geodist geohash geopos georadius_ro georadiusbymember_ro geosearch get
  getbit getrange hexists hexpiretime hget hgetall hkeys hlen hmget hpexpiretime hpttl hrandfield hscan
  hstrlen httl hvals lindex llen lpos lrange pexpiretime pttl scard sismember smembers smismember
  srandmember sscan strlen substr ttl type vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember
  vrange vsim xlen xpending xrange xrevrange zcard zcount zlexcount zmscore zrandmember zrange zrangebylex
  zrangebyscore zrank zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan zscore
read range 1 2 1:
  lcs
read range 2 2 1:
  memory|usage object|encoding object|freq object|idletime object|refcount xinfo|consumers xinfo|groups
  xinfo|stream
read sort:
  sort_ro
read stralgo:
  stralgo
read streams:
  xread
write counted 1 0 1:
  lmpop zmpop
write counted 1 0 2:
  msetex
write counted 2 0 1:
  blmpop bzmpop eval evalsha fcall
write georadius:
  georadius georadiusbymember
write migrate:
  migrate
write none:
  cluster|flushslot flushall flushdb function|delete function|flush function|load function|restore swapdb
  trimslots
write range 1 -1 1:
  del pfmerge sdiffstore sinterstore sunionstore unlink
write range 1 -1 2:
  mset msetnx
write range 1 -2 1:
  blpop brpop bzpopmax bzpopmin
write range 1 1 1:
  append ardel ardelrange arinsert armset arring arseek arset bitfield decr decrby delex delifeq expire
  expireat geoadd getdel getex getset hdel hexpire hexpireat hgetdel hgetex hincrby hincrbyfloat hmset
  hpersist hpexpire hpexpireat hset hsetex hsetnx incr incrby incrbyfloat increx linsert lpop lpush lpushx
  lrem lset ltrim move persist pexpire pexpireat pfadd psetex restore restore-asking rpop rpush rpushx sadd
  set setbit setex setnx setrange spop srem vadd vrem vsetattr xack xackdel xadd xautoclaim xcfgset xclaim
  xdel xdelex xidmprecord xnack xsetid xtrim zadd zincrby zpopmax zpopmin zrem zremrangebylex
  zremrangebyrank zremrangebyscore
write range 1 2 1:
  blmove brpoplpush copy geosearchstore lmove rename renamenx rpoplpush smove zrangestore
write range 2 -1 1:
  bitop
write range 2 2 1:
  pfdebug xgroup|create xgroup|createconsumer xgroup|delconsumer xgroup|destroy xgroup|setid
write sort:
  sort
write stored 2 0 1:
  zdiffstore zinterstore zunionstore
write streams:
  xreadgroup
`;
