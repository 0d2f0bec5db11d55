//! TypeScript hooks and sandboxed plugins.

/// The type declarations of the API, for a file called `hookgate.d.ts`. A module in the folder below
/// that file gets them with `import type { HookAPI } from "../hookgate"`.
pub const TYPES: &str = include_str!("../runtime/hookgate.d.ts");
