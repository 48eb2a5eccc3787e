// What a repository asks of those who contribute to it, read from the files where the forges look for that.
export { findCodeOwners } from "./code-owners.ts";
export { type Conventions, readConventions, readTemplate } from "./read.ts";
