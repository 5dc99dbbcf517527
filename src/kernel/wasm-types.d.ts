// AssemblyScript's integer types, so that the host can import contract.ts.
type i32 = number;
type u32 = number;
