// The flags of every command that can talk to a running cluster.
import type { Command } from 'commander';
import type { ConnectOptions, TlsFiles } from '../../live/endpoint.ts';
import { listed, positiveNumber } from './values.ts';

export interface ConnectionFlags extends Pick<ConnectOptions, 'user' | 'timeout' | 'map'> {
  cacert?: string;
  cert?: string;
  key?: string;
}

export function addConnectionFlags(command: Command): Command {
  return command
    .optionsGroup('Connection to a URL (the password is read from SLOTSCOPE_PASSWORD or REDISCLI_AUTH):')
    .option('--user <name>', 'ACL user (default: SLOTSCOPE_USER)')
    .option('--timeout <seconds>', 'how long a node may stay silent (default: 60)', positiveNumber)
    .option(
      '--map <announced=reachable>',
      'where to reach a node, as in 10.0.0.2:6379=127.0.0.1:7002; repeatable',
      listed(String),
    )
    .option('--cacert <file>', 'certificate authority to trust for a rediss:// URL')
    .option('--cert <file>', 'client certificate for a rediss:// URL')
    .option('--key <file>', 'private key of the client certificate');
}

export function tlsFiles({ cacert, cert, key }: ConnectionFlags): TlsFiles {
  return { ca: cacert, cert, key };
}
