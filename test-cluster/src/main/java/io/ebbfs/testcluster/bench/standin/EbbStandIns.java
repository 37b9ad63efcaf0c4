package io.ebbfs.testcluster.bench.standin;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.AnswerBatch;
import io.ebbfs.proto.AnswerBatch.Answer;
import io.ebbfs.proto.BatchServiceGrpc;
import io.ebbfs.proto.BatchServiceGrpc.BatchServiceBlockingV2Stub;
import io.ebbfs.proto.CallBatch;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.driver.Layout;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Stand-ins for Ebb's datanodes. Arguments: the conf directory, and an address for each. */
public final class EbbStandIns implements Loader {
  private static final int THREADS = 4;
  private static final int FILES_AT_ONCE = 200;

  private final Map<String, EbbStandIn> nodes = new HashMap<>();
  private final String client = UUID.randomUUID().toString();
  private final AtomicLong calls = new AtomicLong();
  private final BatchServiceBlockingV2Stub namenode;

  private EbbStandIns(String[] arguments) throws IOException {
    Config config = Config.load(Path.of(arguments[0]), Map.of());
    Network network = new Network("stand-ins", config);
    namenode =
        BatchServiceGrpc.newBlockingV2Stub(
            network.channel(config.get(Settings.NAMENODE_ADDRESS), Credential.ofUser(config)));
    for (int i = 1; i < arguments.length; i++) {
      EbbStandIn node =
          new EbbStandIn(config, network, "standin" + i, HostAndPort.fromString(arguments[i]));
      nodes.put(node.id(), node);
      new Thread(node, "standin" + i).start();
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Loader.serve(new EbbStandIns(arguments), THREADS, FILES_AT_ONCE);
  }

  @Override
  public void write(List<String> paths) throws IOException {
    List<MessageLite> requests = new ArrayList<>();
    for (String path : paths) {
      requests.add(
          CreateRequest.newBuilder()
              .setCall(nextCall())
              .setPath(path)
              .setReplication(Layout.REPLICATION)
              .build());
    }
    List<CreateResponse> files = callAll("Create", requests, CreateResponse.parser());
    requests.clear();
    for (CreateResponse file : files) {
      requests.add(
          AddBlockRequest.newBuilder()
              .setCall(nextCall())
              .setInode(file.getInode())
              .setGeneration(file.getGeneration())
              .build());
    }
    List<AddBlockResponse> blocks = callAll("AddBlock", requests, AddBlockResponse.parser());
    requests.clear();
    for (int i = 0; i < files.size(); i++) {
      long block = blocks.get(i).getBlockId();
      for (NodeAddress member : blocks.get(i).getPipelineList()) {
        requireNonNull(nodes.get(member.getId())).store(block);
      }
      requests.add(
          CompleteRequest.newBuilder()
              .setCall(nextCall())
              .setInode(files.get(i).getInode())
              .setGeneration(files.get(i).getGeneration())
              .setLast(WrittenBlock.newBuilder().setId(block).setLength(FILE_BYTES))
              .build());
    }
    callAll("Complete", requests, Empty.parser());
  }

  /** Returns the replies in the order of the requests. Calls that are put off are made again. */
  private <R> List<R> callAll(String method, List<MessageLite> requests, Parser<R> replies)
      throws IOException {
    Map<Long, R> answered = new TreeMap<>();
    try {
      Polling.until(
          "the calls of " + method,
          () -> {
            CallBatch.Builder batch = CallBatch.newBuilder();
            for (int tag = 0; tag < requests.size(); tag++) {
              if (!answered.containsKey((long) tag)) {
                batch
                    .addCallsBuilder()
                    .setTag(tag)
                    .setMethod(method)
                    .setRequest(requests.get(tag).toByteString());
              }
            }
            for (Answer answer : exchange(batch.build())) {
              if (!answer.hasFailure()) {
                answered.put(answer.getTag(), replies.parseFrom(answer.getReply()));
              } else if (!new EbbException(answer.getFailure()).isRetryable()) {
                throw new EbbException(answer.getFailure());
              }
            }
            return answered.size() == requests.size();
          });
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
    return List.copyOf(answered.values());
  }

  private List<Answer> exchange(CallBatch batch) throws IOException {
    BlockingClientCall<CallBatch, AnswerBatch> stream = namenode.exchange();
    List<Answer> answers = new ArrayList<>();
    try {
      stream.write(batch);
      stream.halfClose();
      for (AnswerBatch some = stream.read(); some != null; some = stream.read()) {
        answers.addAll(some.getAnswersList());
      }
    } catch (StatusException e) {
      throw RpcErrors.fromStatus(e, "the namenode");
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
    return answers;
  }

  private CallId nextCall() {
    return CallId.newBuilder().setClient(client).setNumber(calls.incrementAndGet()).build();
  }
}
