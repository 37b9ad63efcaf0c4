package io.ebbfs.namenode.status;

/** A namenode, alone or of a pair, as monitoring in its own process sees it. */
public interface Observed {
  Observatory observatory();
}
