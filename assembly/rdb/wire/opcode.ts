/** A record that begins with any other byte is a key, and the byte is its type. */
export enum Opcode {
  EnterpriseIdleTime = 107,
  /** Redis Enterprise notes the slot of the next key. */
  EnterpriseSlot = 121,
  HashTemplate = 242,
  /** Key metadata in Redis's format, a slot import in Valkey's. */
  MetadataOrImport,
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
