package io.ebbfs.testcluster.bench.standin;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileServiceGrpc.FileServiceBlockingStub;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.driver.Layout;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Stand-ins for Ebb's datanodes. Arguments: the conf directory, and an address for each. */
public final class EbbStandIns implements Loader {
  private final Map<String, EbbStandIn> nodes = new HashMap<>();
  private final String client = UUID.randomUUID().toString();
  private final AtomicLong calls = new AtomicLong();
  private final FileServiceBlockingStub files;

  private EbbStandIns(String[] arguments) throws IOException {
    Config config = Config.load(Path.of(arguments[0]), Map.of());
    Network network = new Network("stand-ins", config);
    files =
        FileServiceGrpc.newBlockingStub(
            network.channel(config.get(Settings.NAMENODE_ADDRESS), Credential.ofUser(config)));
    for (int i = 1; i < arguments.length; i++) {
      EbbStandIn node =
          new EbbStandIn(config, network, "standin" + i, HostAndPort.fromString(arguments[i]));
      nodes.put(node.id(), node);
      new Thread(node, "standin" + i).start();
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Loader.serve(new EbbStandIns(arguments));
  }

  @Override
  public void write(String path) throws IOException {
    CreateResponse file =
        files.create(
            CreateRequest.newBuilder()
                .setCall(nextCall())
                .setPath(path)
                .setReplication(Layout.REPLICATION)
                .build());
    AddBlockResponse block =
        files.addBlock(
            AddBlockRequest.newBuilder()
                .setCall(nextCall())
                .setInode(file.getInode())
                .setGeneration(file.getGeneration())
                .build());
    for (NodeAddress member : block.getPipelineList()) {
      requireNonNull(nodes.get(member.getId())).store(block.getBlockId());
    }
    CompleteRequest complete =
        CompleteRequest.newBuilder()
            .setCall(nextCall())
            .setInode(file.getInode())
            .setGeneration(file.getGeneration())
            .setLast(WrittenBlock.newBuilder().setId(block.getBlockId()).setLength(FILE_BYTES))
            .build();
    try {
      Polling.until("the close of " + path, () -> closes(complete));
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  /** The namenode waits only so long for the reports of a block. */
  private boolean closes(CompleteRequest request) {
    try {
      files.complete(request);
      return true;
    } catch (StatusRuntimeException e) {
      ErrorCode code = RpcErrors.fromStatus(e, "the namenode").code();
      if (code == ErrorCode.NOT_READY || code == ErrorCode.IN_PROGRESS) {
        return false;
      }
      throw e;
    }
  }

  private CallId nextCall() {
    return CallId.newBuilder().setClient(client).setNumber(calls.incrementAndGet()).build();
  }
}
