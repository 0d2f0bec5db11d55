// `node:fs/promises`.

import { promises } from "./fs.ts";

export const { access, appendFile, chmod, constants, copyFile, lstat, mkdir, mkdtemp, readFile, readdir } =
  promises;
export const { readlink, realpath, rename, rm, rmdir, stat, symlink, unlink, writeFile } = promises;
export default promises;
