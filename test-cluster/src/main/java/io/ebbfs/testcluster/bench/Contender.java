package io.ebbfs.testcluster.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** A fresh cluster of a namenode and five datanodes, whose first datanode is to be drained. */
interface Contender extends Closeable {
  int DATANODES = 5;

  OutputStream create(String path) throws IOException;

  InputStream open(String path) throws IOException;

  /** How many replicas each datanode has reported, starting with the first. */
  List<Long> replicas() throws IOException;

  /** Excludes the first datanode, and refreshes the nodes. */
  void startDrain() throws IOException;

  boolean isDecommissioned() throws IOException;

  void killDrainedNode() throws IOException;

  List<ProcessHandle> daemons();
}
