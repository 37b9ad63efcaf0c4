package io.ebbfs.testcluster;

import static io.ebbfs.proto.Access.Role.ADMIN;
import static io.ebbfs.proto.Access.Role.DATANODE;
import static io.ebbfs.proto.Access.Role.MIRROR;
import static io.ebbfs.proto.Access.Role.MIRROR_WORKER;
import static io.ebbfs.proto.Access.Role.NAMENODE;
import static io.ebbfs.proto.Access.Role.USER;
import static io.ebbfs.proto.Access.Role.VIEWER;
import static io.ebbfs.proto.Access.Role.ZKFC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.BatchServiceGrpc;
import io.ebbfs.proto.CallBatch;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.RevokeRequest;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls every method of a real namenode with every kind of credential. */
@Timeout(60)
class EveryRpcTest {
  /** These take block tokens, and the datanode's own tests go through their methods. */
  private static final Set<String> OF_DATANODES = Set.of("ebb.DataService");

  private static final Map<String, Set<Role>> ADMITTED = new TreeMap<>();

  static {
    admit("FileService", "GetStatus List Summarize Mkdir Rename Delete Concat", USER, ADMIN);
    admit(
        "FileService", "GetRights SetAttributes Truncate RecoverLease Create Append", USER, ADMIN);
    admit(
        "FileService",
        "AddBlock SealBlock Complete Abort RenewLease CheckLease",
        USER,
        ADMIN,
        MIRROR);
    admit("FileService", "Locate", USER, ADMIN, MIRROR_WORKER);
    admit("FileService", "OfferVersion", MIRROR);
    admit("BucketService", "ListVersions RestoreVersion PurgeVersion LabelVersion", USER, ADMIN);
    admit("BucketService", "ListBuckets", USER, VIEWER, ADMIN);
    admit("BucketService", "CreateBucket SetLifecycle", ADMIN);
    admit("MirrorService", "GrantMirror AddMirror ChangeMirrors", ADMIN);
    admit("MirrorService", "GetMirrors", VIEWER, ADMIN);
    admit("PeerService", "Greet LocateForPeer", MIRROR);
    admit("OutboxService", "TakeWork", MIRROR_WORKER);
    admit("FileService", "GetCapacity", USER, VIEWER, ADMIN);
    admit("BatchService", "Exchange", USER, VIEWER, ADMIN, MIRROR, MIRROR_WORKER);
    admit("FsckService", "CheckTree", USER, ADMIN);
    admit("FsckService", "CheckBlock", ADMIN);
    admit("AdminService", "GetReport GetSafeMode GetReconfiguration", VIEWER, ADMIN);
    admit("AdminService", "RefreshNodes SetSafeMode Reconfigure", ADMIN);
    admit("BackupService", "BackUp", ADMIN, NAMENODE);
    admit("DiagnosticService", "ListOpenFiles ListBacklog DemandReport GrantInspection", ADMIN);
    admit("DrainService", "GetDrains GetDrainHistory Judge", VIEWER, ADMIN);
    admit("DrainService", "PlanDrain StartDrain ControlDrain SetLimit Explain", ADMIN);
    admit("DrainService", "StartMaintenance RemoveNodes", ADMIN);
    admit("EventService", "ListEvents", VIEWER, ADMIN);
    admit("PoolService", "ListPools GetBalancer", VIEWER, ADMIN);
    admit("PoolService", "ChangePool SetPolicy UnsetPolicy GetPolicy Balance", ADMIN);
    admit("HaService", "GetRole", USER, VIEWER, ADMIN, DATANODE, ZKFC, MIRROR, MIRROR_WORKER);
    admit("HaService", "CheckHealth WatchRole", ZKFC);
    admit("HaService", "BecomeActive BecomeStandby", ADMIN, ZKFC);
    admit("HeartbeatService", "Heartbeats", DATANODE);
    admit("TokenService", "CreateToken RevokeTokens", ADMIN);
    admit("ConsoleService", "CreateTicket", VIEWER, ADMIN);
    admit("ConsoleService", "RedeemTicket", NAMENODE);
    admit("IdentityService", "Identify", USER, VIEWER, ADMIN, DATANODE, NAMENODE, ZKFC);
    admit("IdentityService", "ReplaceToken", DATANODE);
    admit("IdentityService", "GetKeyUse", ADMIN, NAMENODE);
  }

  private static final Map<Role, String> tokens = new TreeMap<>();

  /** By the words that each must be refused with. */
  private static final Map<String, String> badTokens = new TreeMap<>();

  private static final Map<String, MethodDescriptor<?, ?>> found = new TreeMap<>();
  private static MiniCluster cluster;
  private static Network network;
  private static ManagedChannel channel;

  private static void admit(String service, String methods, Role... roles) {
    for (String method : methods.split(" ", -1)) {
      ADMITTED.put("ebb." + service + "/" + method, Set.of(roles));
    }
  }

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    cluster = MiniCluster.start(dir, 0);
    network = new Network("test", cluster.config());
    channel = network.channel(cluster.namenode().address());
    SigningKeys keys = Secrets.of(cluster.config()).readKeys();
    for (Role role : EnumSet.complementOf(EnumSet.of(Role.UNRECOGNIZED))) {
      tokens.put(role, keys.sign(bearer(role, Duration.ofHours(1))));
    }
    String revoked = keys.sign(bearer(ADMIN, Duration.ofHours(1)));
    cluster.admin().revokeTokens(RevokeRequest.newBuilder().setToken(revoked).build());
    badTokens.put("has been revoked", revoked);
    badTokens.put("expired at", keys.sign(bearer(ADMIN, Duration.ofSeconds(-2))));
    badTokens.put(
        "another cluster's", SigningKeys.generate().sign(bearer(ADMIN, Duration.ofHours(1))));
    String[] user = tokens.get(USER).split("\\.", -1);
    String[] admin = tokens.get(ADMIN).split("\\.", -1);
    badTokens.put("has been altered", String.join(".", user[0], admin[1], user[2]));
    String noAlgorithm = "{\"alg\":\"none\",\"kid\":\"%s\"}".formatted(keys.ids().get(0));
    badTokens.put(
        "not a token of Ebb's",
        Base64.getUrlEncoder().encodeToString(noAlgorithm.getBytes(UTF_8)) + "." + admin[1] + ".");
  }

  private static Principal bearer(Role role, Duration lifetime) throws EbbException {
    return Principal.of("someone", List.of(), role, lifetime);
  }

  @AfterAll
  static void stop() throws IOException {
    channel.shutdownNow();
    network.close();
    cluster.close();
  }

  static List<String> namenodeMethods() throws Exception {
    return methods().values().stream()
        .filter(method -> !OF_DATANODES.contains(method.getServiceName()))
        .map(MethodDescriptor::getFullMethodName)
        .toList();
  }

  private static Map<String, MethodDescriptor<?, ?>> methods() throws Exception {
    if (found.isEmpty()) {
      ClassPath classes = ClassPath.from(EveryRpcTest.class.getClassLoader());
      for (ClassPath.ClassInfo each : classes.getTopLevelClassesRecursive("io.ebbfs.proto")) {
        if (each.getName().endsWith("Grpc")) {
          Object service = each.load().getMethod("getServiceDescriptor").invoke(null);
          for (MethodDescriptor<?, ?> method : ((ServiceDescriptor) service).getMethods()) {
            found.put(method.getFullMethodName(), method);
          }
        }
      }
    }
    return found;
  }

  @Test
  void everyMethodIsInTheTableOrIsNotTheNamenodes() throws Exception {
    assertThat(namenodeMethods()).containsExactlyInAnyOrderElementsOf(ADMITTED.keySet());
    for (MethodDescriptor<?, ?> method : methods().values()) {
      if (OF_DATANODES.contains(method.getServiceName())) {
        assertThat(call(method, tokens.get(ADMIN))).startsWith("UNIMPLEMENTED");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("namenodeMethods")
  void admitsItsRolesAndNobodyElse(String name) throws Exception {
    MethodDescriptor<?, ?> method = methods().get(name);
    assertThat(call(method, null)).startsWith("UNAUTHENTICATED").contains("needs a token");
    for (Map.Entry<String, String> bad : badTokens.entrySet()) {
      assertThat(call(method, bad.getValue())).startsWith("UNAUTHENTICATED").contains(bad.getKey());
    }
    for (Map.Entry<Role, String> good : tokens.entrySet()) {
      String answer = call(method, good.getValue());
      if (ADMITTED.get(name).contains(good.getKey())) {
        assertThat(answer)
            .as("%s", good.getKey())
            .matches(
                "(OK|INVALID_ARGUMENT|NOT_FOUND|FAILED_PRECONDITION|UNAUTHENTICATED This sign-in"
                    + " link).*");
      } else {
        assertThat(answer).as("%s", good.getKey()).startsWith("PERMISSION_DENIED").contains("role");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER", "VIEWER", "ADMIN", "MIRROR", "MIRROR_WORKER"})
  void aBatchAdmitsEachCallAsIfItCameAlone(Role role) throws Exception {
    var stream =
        BatchServiceGrpc.newBlockingV2Stub(channel)
            .withInterceptors(Headers.showing(() -> tokens.get(role)))
            .exchange();
    for (MethodDescriptor<?, ?> method : FileServiceGrpc.getServiceDescriptor().getMethods()) {
      CallBatch.Call.Builder call =
          CallBatch.Call.newBuilder().setMethod(method.getBareMethodName());
      stream.write(CallBatch.newBuilder().addCalls(call).build());
      assertThat(stream.read().getAnswers(0).getFailure().getCode() == ErrorCode.PERMISSION_DENIED)
          .as("%s is refused", call.getMethod())
          .isEqualTo(!ADMITTED.get(method.getFullMethodName()).contains(role));
    }
    stream.halfClose();
  }

  /** Sends an empty request. Returns OK on any reply, or else the status and its sentence. */
  private static <Q, R> String call(MethodDescriptor<Q, R> method, String token) {
    CompletableFuture<String> answer = new CompletableFuture<>();
    Metadata headers = new Metadata();
    if (token != null) {
      headers.put(Headers.AUTHORIZATION, "Bearer " + token);
    }
    ClientCall<Q, R> call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(R reply) {
            answer.complete("OK");
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            EbbException why = RpcErrors.fromStatus(status.asException(trailers), "the namenode");
            answer.complete(status.getCode() + " " + why.getMessage());
          }
        },
        headers);
    call.request(2);
    call.sendMessage(
        ((PrototypeMarshaller<Q>) method.getRequestMarshaller()).getMessagePrototype());
    if (method.getType().clientSendsOneMessage()
        || method.equals(BatchServiceGrpc.getExchangeMethod())) {
      call.halfClose();
    }
    String result = answer.join();
    call.cancel("done", null);
    return result;
  }
}
