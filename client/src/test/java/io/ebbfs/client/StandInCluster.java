package io.ebbfs.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ObjectArrays;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.proto.WriteBlockRequest;
import io.grpc.BindableService;
import io.grpc.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** A stand-in namenode and three stand-in datanodes, on real sockets. */
final class StandInCluster implements AutoCloseable {
  enum WriteFault {
    NONE,
    HEAD_DIES,
    HEAD_HANGS,
    HEAD_ENDS_THE_CALL,
    /** After the others have stored the packet. */
    TAIL_FAILS,
    /** By the namenode, with bytes that were never acknowledged. */
    SEALED_INSIDE_THE_PACKET
  }

  final StandInNamenode namenode = new StandInNamenode(this);
  final Map<String, StandInDatanode> datanodes = new TreeMap<>();
  final List<WriteBlockRequest> packets = new CopyOnWriteArrayList<>();

  /** Breaches of the protocol by the client, which fail the test when the cluster is closed. */
  final List<String> violations = new CopyOnWriteArrayList<>();

  /** By the number of the packet, counting from 0 those that a datanode looks at. */
  volatile IntFunction<WriteFault> writeFault = packet -> WriteFault.NONE;

  /** Whether the datanodes say that they have a transfer port. */
  final boolean servesFrames;

  private final Network network = new Network("stand-in", Config.defaults());
  private final List<Server> servers = new ArrayList<>();
  private final List<EbbClient> clients = new ArrayList<>();
  private final AtomicInteger packetsSeen = new AtomicInteger();
  private final int namenodePort;
  private Server namenodeServer;

  StandInCluster() throws IOException {
    this(/* servesFrames= */ false);
  }

  StandInCluster(boolean servesFrames) throws IOException {
    this.servesFrames = servesFrames;
    namenodeServer = serve(0, namenode);
    namenodePort = namenodeServer.getPort();
    for (String id : List.of("dn1", "dn2", "dn3")) {
      datanodes.put(id, new StandInDatanode(this, id));
    }
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }

  Server serve(int port, BindableService... services) throws EbbException {
    Server server =
        network.serve(
            Endpoint.of(config(port, Map.of()), Settings.NAMENODE_ADDRESS),
            ObjectArrays.concat(services, network.batchesOf(List.of(services))));
    servers.add(server);
    return server;
  }

  EbbClient client(Map<String, String> settings) throws EbbException {
    EbbClient client = EbbClient.connect(config(namenodePort, settings), () -> "a.stand-in.token");
    clients.add(client);
    return client;
  }

  int namenodePort() {
    return namenodePort;
  }

  void stopNamenode() throws InterruptedException {
    namenodeServer.shutdownNow().awaitTermination();
  }

  void startNamenode() throws EbbException {
    namenodeServer = serve(namenodePort, namenode);
  }

  WriteFault nextWriteFault() {
    return writeFault.apply(packetsSeen.getAndIncrement());
  }

  private static Config config(int port, Map<String, String> settings) throws EbbException {
    Map<String, String> all = new HashMap<>(settings);
    all.put(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:" + port);
    return Config.of(Path.of("."), all);
  }

  @Override
  public void close() {
    clients.forEach(EbbClient::close);
    datanodes.values().forEach(node -> node.transferPort.close());
    servers.forEach(Server::shutdownNow);
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> servers.stream().allMatch(Server::isTerminated));
    network.close();
    assertThat(violations).isEmpty();
  }
}
