/** Where the output of a failed service or witness is kept for its author. No export or report reads it. */
export interface FailureLogs {
  /** Returns the file's path from the workspace. `name` says whose output it is. */
  keep(name: string, text: string): Promise<string>;
}
