package io.ebbfs.namenode.history;

/** What is left to do for an entry of the outbox after a worker's result. */
public enum Settlement {
  DONE,
  /** It has changed meanwhile, or its target was down. */
  AGAIN,
  /** To be tried again after a pause. */
  FAILED
}
