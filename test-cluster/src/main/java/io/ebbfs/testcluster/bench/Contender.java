package io.ebbfs.testcluster.bench;

import com.google.common.net.HostAndPort;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.standin.Knock;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A fresh cluster of real processes, as its operator sees it. */
interface Contender extends Closeable {
  int DATANODES = 5;
  String NAMENODE = "nn1";

  enum State {
    IN_SERVICE,
    DRAINING,
    DECOMMISSIONED
  }

  /** Starts a namenode and five datanodes from blank disks, and returns when it takes writes. */
  void start() throws IOException, InterruptedException;

  /** Starts a namenode alone, and returns the command for stand-ins at these addresses. */
  ProcessBuilder startForStandIns(List<String> addresses) throws IOException, InterruptedException;

  /** All that Hadoop's FileSystem is told. */
  Map<String, String> clientSettings() throws IOException;

  /** Those that run, by name. */
  Map<String, ProcessHandle> daemons() throws IOException;

  /** How many replicas each datanode that is in service has reported, by its name. */
  Map<String, Long> replicas() throws IOException;

  /** Replaces the exclude file, and refreshes the nodes. */
  void exclude(List<String> nodes) throws IOException;

  State stateOf(String node) throws IOException;

  void kill(String node) throws IOException;

  void addDatanode() throws IOException, InterruptedException;

  /** Stops it in the way that makes its next start quickest. */
  void stopNamenode() throws IOException, InterruptedException;

  /** Returns, without waiting for it, a {@link System#nanoTime} from just before its JVM began. */
  long launchNamenode() throws IOException, InterruptedException;

  HostAndPort namenodeAddress() throws IOException;

  /** Whether the namenode gives the status of the root. */
  boolean answers();

  boolean isInSafeMode() throws IOException;

  /** Runs the system's own {@code dfs -ls /}, and returns what it prints. */
  String listRoot() throws IOException, InterruptedException;

  default boolean isUp() throws IOException {
    return Knock.isAnswered(namenodeAddress()) && answers();
  }

  default long replicasInService() throws IOException {
    return replicas().values().stream().mapToLong(each -> each).sum();
  }

  default void awaitReplicas(long count) throws IOException, InterruptedException {
    Polling.until(count + " replicas", () -> replicasInService() >= count);
  }

  default void awaitDatanodes() throws IOException, InterruptedException {
    Polling.until("the datanodes", () -> replicas().size() == DATANODES && !isInSafeMode());
  }
}
