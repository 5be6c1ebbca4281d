export * from "./errors.js";
export * from "./memory.js";
export type * from "./generated/types.gen.js";
