/** A record that begins with any other byte is a key, and the byte is its type. */
export enum Opcode {
  EnterpriseIdleTime = 107,
  /** Key metadata in Redis's format, a slot import in Valkey's. */
  MetadataOrImport = 243,
  SlotInfo,
  Function,
  EarlyFunction,
  ModuleAux,
  IdleTime,
  Frequency,
  Aux,
  SizeHint,
  ExpiryMilliseconds,
  ExpirySeconds,
  SelectDatabase,
  End,
}
