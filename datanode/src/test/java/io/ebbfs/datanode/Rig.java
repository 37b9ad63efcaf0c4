package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.protobuf.ByteString;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.DataServiceGrpc.DataServiceBlockingStub;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.ReplicaRef;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WriteHeader;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Real datanodes around a stand-in namenode, and a bare client for them. */
abstract class Rig {
  static final int BLOCK_BYTES = 64 * MIB;

  @TempDir Path dir;
  final StandInNamenode namenode = new StandInNamenode();
  final Network network = new Network("test", Config.defaults());
  final Closer closer = Closer.create();
  Server namenodeServer;
  int namenodePort;
  UnaryOperator<FileLayer> layer = UnaryOperator.identity();

  @BeforeEach
  void startNamenode() throws IOException {
    Secrets.of(Config.of(dir, Map.of())).createIfMissing();
    closer.register(network::close);
    namenodeServer = serve(namenode, namenodePort);
    namenodePort = namenodeServer.getPort();
  }

  @AfterEach
  void stopAll() throws IOException {
    closer.close();
  }

  Server serve(BindableService service, int port) throws IOException {
    Config config = Config.of(dir, Map.of(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:" + port));
    return serve(config, service);
  }

  Server serve(Config config, BindableService service) throws IOException {
    Network own = new Network("stand-in", config);
    closer.register(own::close);
    Server server = own.serve(Endpoint.of(config, Settings.NAMENODE_ADDRESS), service);
    closer.register(server::shutdownNow);
    return server;
  }

  /** Starts a node whose data directory has its name. Settings are "key=value". */
  DataNode launch(String name, String... settings) throws IOException {
    Map<String, String> values = new HashMap<>();
    values.put("dfs.namenode.rpc-address", "127.0.0.1:" + namenodePort);
    values.put("dfs.datanode.address", "127.0.0.1:0");
    values.put("ebb.datanode.transfer.address", "127.0.0.1:0");
    values.put("dfs.datanode.data.dir", name);
    values.put("ebb.datanode.name", name);
    values.put("dfs.datanode.scan.period.hours", "off");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      values.put(parts[0], parts[1]);
    }
    DataNode daemon = DataNode.start(Config.of(dir, values), layer);
    closer.register(daemon::close);
    return daemon;
  }

  Node start(String name, String... settings) throws IOException {
    int sessions = namenode.sessions.size();
    DataNode daemon = launch(name, settings);
    StandInNamenode.Session session = awaitSession(daemon, sessions);
    session.challenge();
    ManagedChannel channel = network.channel(daemon.address());
    closer.register(channel::shutdownNow);
    return new Node(daemon, session, channel, dir.resolve(name));
  }

  Socket connectToTransferPort(Node node) throws IOException {
    Socket socket =
        closer.register(
            new Socket(InetAddress.getLoopbackAddress(), node.address().getTransferPort()));
    socket.setSoTimeout(60_000);
    return socket;
  }

  StandInNamenode.Session awaitSession(DataNode daemon, int sessionsBefore) {
    return StandInNamenode.awaitPresent(
        () ->
            namenode.sessions.stream()
                .skip(sessionsBefore)
                .filter(
                    each -> each.registration().getAddress().getId().equals(daemon.id().value()))
                .findFirst());
  }

  record Node(DataNode daemon, StandInNamenode.Session session, ManagedChannel channel, Path dir) {
    NodeAddress address() {
      return session.registration().getAddress();
    }

    ReplicaRef ref(long block) {
      return ReplicaRef.newBuilder().setNodeId(daemon.id().value()).setBlockId(block).build();
    }

    Channel showing(String token) {
      return ClientInterceptors.intercept(channel, Headers.showing(() -> token));
    }

    DataServiceBlockingStub stub(BlockGrant.Builder grant) {
      return DataServiceGrpc.newBlockingStub(showing(session.sign(grant)));
    }

    DataServiceBlockingStub reader(long block) {
      return stub(BlockGrants.read(block, 0));
    }

    long count(String counter) {
      return daemon.metrics().getCounters().get(counter).getCount();
    }

    long reservedBytes() {
      return (Long) daemon.metrics().getGauges().get("reserved.bytes").getValue();
    }

    long remainingBytes() {
      return session.challenge().getDisks(0).getRemainingBytes();
    }

    Writer open(long block, int maxLength, NodeAddress... downstream) {
      List<NodeAddress> pipeline = Lists.asList(address(), downstream);
      return new Writer(
          showing(session.sign(BlockGrants.write(block, maxLength, pipeline))),
          WriteHeader.newBuilder()
              .setReplica(ref(block))
              .setMaxLength(maxLength)
              .addAllDownstream(List.of(downstream))
              .build());
    }

    /** Writes and closes a whole block. */
    void write(long block, int length, Node... downstream) throws InterruptedException {
      byte[] bytes = TestData.bytes(block, length);
      Writer writer =
          open(block, length, Stream.of(downstream).map(Node::address).toArray(NodeAddress[]::new));
      for (int from = 0; from < length; from += MIB) {
        int to = Math.min(length, from + MIB);
        writer.send(
            TestData.packet(bytes, from, to), to == length ? Durability.CLOSE : Durability.BUFFER);
      }
      for (int from = 0; from < length; from += MIB) {
        assertThat(writer.ack())
            .isEqualTo(WriteAck.newBuilder().setLength(Math.min(length, from + MIB)).build());
      }
      // Until then the call counts against its address.
      assertThat(writer.ended.await(60, SECONDS)).isTrue();
    }

    ReadBlockRequest request(long block, long offset, long length) {
      return ReadBlockRequest.newBuilder()
          .setReplica(ref(block))
          .setOffset(offset)
          .setLength(length)
          .build();
    }

    Iterator<Packet> packets(long block, long offset, long length) {
      return reader(block).readBlock(request(block, offset, length));
    }

    byte[] read(long block, long offset, long length) {
      return join(packets(block, offset, length), offset);
    }

    /** The whole chunks that cover a range, checked against their checksums. */
    static byte[] join(Iterator<Packet> packets, long offset) {
      ByteString bytes = ByteString.EMPTY;
      while (packets.hasNext()) {
        Packet packet = packets.next();
        assertThat(packet.getOffset()).isEqualTo(Checksums.chunkStart(offset) + bytes.size());
        assertThat(Checksums.compute(packet.getData().asReadOnlyByteBuffer()))
            .isEqualTo(packet.getChecksums().asReadOnlyByteBuffer());
        bytes = bytes.concat(packet.getData());
      }
      return bytes.toByteArray();
    }

    void assertHolds(long block, int length) {
      assertThat(reader(block).getReplicaLength(ref(block)).getLength()).isEqualTo(length);
      assertThat(ByteString.copyFrom(read(block, 0, length)))
          .isEqualTo(ByteString.copyFrom(TestData.bytes(block, length)));
    }
  }

  static final class Writer implements StreamObserver<WriteAck> {
    final StreamObserver<WriteBlockRequest> requests;
    private final BlockingQueue<WriteAck> acks = new LinkedBlockingQueue<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final WriteHeader header;
    private boolean headerSent;
    private int length;

    Writer(Channel channel, WriteHeader header) {
      this.header = header;
      this.requests = DataServiceGrpc.newStub(channel).writeBlock(this);
    }

    void send(Packet packet, Durability durability) {
      WriteBlockRequest.Builder request =
          WriteBlockRequest.newBuilder().setPacket(packet).setDurability(durability);
      if (!headerSent) {
        headerSent = true;
        request.setHeader(header);
      }
      requests.onNext(request.build());
    }

    /** Sends the block's bytes up to {@code newLength}, and waits for the answer. */
    WriteAck growTo(int newLength, Durability durability) throws InterruptedException {
      byte[] bytes = TestData.bytes(header.getReplica().getBlockId(), newLength);
      send(TestData.packet(bytes, length, newLength), durability);
      length = newLength;
      return ack();
    }

    WriteAck ack() throws InterruptedException {
      WriteAck ack = acks.poll(60, SECONDS);
      assertThat(ack).isNotNull();
      return ack;
    }

    @Override
    public void onNext(WriteAck ack) {
      acks.add(ack);
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onCompleted() {
      ended.countDown();
    }
  }
}
