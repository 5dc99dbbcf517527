// AssemblyScript's integer types, so that the host can import the files that the kernel compiles too.
type i32 = number;
type u32 = number;
