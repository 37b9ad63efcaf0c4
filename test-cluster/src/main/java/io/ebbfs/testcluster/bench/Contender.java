package io.ebbfs.testcluster.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** A fresh cluster of a namenode and five datanodes, which are numbered from 0. */
interface Contender extends Closeable {
  int DATANODES = 5;

  OutputStream create(String path) throws IOException;

  InputStream open(String path) throws IOException;

  /** How many replicas each datanode has reported. */
  List<Long> replicas() throws IOException;

  /** Excludes a datanode, and refreshes the nodes. */
  void startDrain(int node) throws IOException;

  boolean isDecommissioned(int node) throws IOException;

  void kill(int node) throws IOException;

  List<ProcessHandle> daemons();
}
