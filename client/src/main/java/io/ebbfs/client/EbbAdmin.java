package io.ebbfs.client;

import static io.ebbfs.client.NamenodeLink.about;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.BacklogEntry;
import io.ebbfs.proto.BacklogPage;
import io.ebbfs.proto.BackupServiceGrpc;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.BalancerStatus;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.CheckBlockRequest;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.ConsoleServiceGrpc;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.CreateTokenRequest;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.DemandReportRequest;
import io.ebbfs.proto.DiagnosticServiceGrpc;
import io.ebbfs.proto.DrainHistory;
import io.ebbfs.proto.DrainServiceGrpc;
import io.ebbfs.proto.DrainsRequest;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.EventServiceGrpc;
import io.ebbfs.proto.EventsPage;
import io.ebbfs.proto.EventsRequest;
import io.ebbfs.proto.ExplainRequest;
import io.ebbfs.proto.Explanation;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.FsckServiceGrpc;
import io.ebbfs.proto.GetPolicyResponse;
import io.ebbfs.proto.InspectionRequest;
import io.ebbfs.proto.InspectionToken;
import io.ebbfs.proto.JudgeRequest;
import io.ebbfs.proto.LeasedFile;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.OpenFilesPage;
import io.ebbfs.proto.OpenFilesRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.PoolList;
import io.ebbfs.proto.PoolServiceGrpc;
import io.ebbfs.proto.ReconfigureResponse;
import io.ebbfs.proto.RedeemTicketRequest;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.RefreshNodesResponse;
import io.ebbfs.proto.Removal;
import io.ebbfs.proto.RemoveNodesRequest;
import io.ebbfs.proto.ReplicaLocation;
import io.ebbfs.proto.RevokeRequest;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.SafeModeStatus;
import io.ebbfs.proto.SetPolicyRequest;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.Ticket;
import io.ebbfs.proto.TokenServiceGrpc;
import io.ebbfs.proto.Verdict;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * An operator's calls to the namenode; the services in {@code proto/} say what each does.
 * Thread-safe.
 */
public final class EbbAdmin implements AutoCloseable {
  private final Channels channels;
  private final NamenodeLink namenode;
  private final Datanodes datanodes;

  private EbbAdmin(Config config, Credential credential) {
    this.channels = new Channels(config, credential);
    this.namenode = NamenodeLink.callByCall(channels, config);
    this.datanodes = new Datanodes(channels, config.get(Settings.SOCKET_TIMEOUT));
  }

  /** With the token that {@link Credential#ofUser(Config)} finds. */
  public static EbbAdmin connect(Config config) {
    return connect(config, Credential.ofUser(config));
  }

  /** The connection is made by the first call. */
  public static EbbAdmin connect(Config config, Credential credential) {
    return new EbbAdmin(config, credential);
  }

  public RefreshNodesResponse refreshNodes(boolean force, boolean dryRun) throws EbbException {
    return namenode.callAtLength(
        AdminServiceGrpc.getRefreshNodesMethod(),
        RefreshNodesRequest.newBuilder().setForce(force).setDryRun(dryRun).build());
  }

  public EbbBuckets buckets() {
    return new EbbBuckets(namenode);
  }

  public EbbMirrors mirrors() {
    return new EbbMirrors(namenode);
  }

  public ClusterReport report() throws EbbException {
    return namenode.call(AdminServiceGrpc.getGetReportMethod(), Empty.getDefaultInstance());
  }

  public SafeModeStatus safeMode(SafeModeRequest.Action action) throws EbbException {
    if (action == SafeModeRequest.Action.GET) {
      return namenode.call(AdminServiceGrpc.getGetSafeModeMethod(), Empty.getDefaultInstance());
    }
    return namenode.call(
        AdminServiceGrpc.getSetSafeModeMethod(),
        SafeModeRequest.newBuilder().setAction(action).build());
  }

  public ReconfigureResponse reconfigure(boolean statusOnly) throws EbbException {
    return namenode.call(
        statusOnly
            ? AdminServiceGrpc.getGetReconfigurationMethod()
            : AdminServiceGrpc.getReconfigureMethod(),
        Empty.getDefaultInstance());
  }

  /** With no targets, every drain. */
  public DrainsResponse drains(List<String> targets) throws EbbException {
    return namenode.call(
        DrainServiceGrpc.getGetDrainsMethod(),
        DrainsRequest.newBuilder().addAllTargets(targets).build());
  }

  public DrainHistory drainHistory(List<String> targets) throws EbbException {
    return namenode.call(
        DrainServiceGrpc.getGetDrainHistoryMethod(),
        DrainsRequest.newBuilder().addAllTargets(targets).build());
  }

  public Forecast planDrain(StartDrainRequest request) throws EbbException {
    return namenode.callAtLength(DrainServiceGrpc.getPlanDrainMethod(), request);
  }

  public Outcome startDrain(StartDrainRequest request) throws EbbException {
    return namenode.call(DrainServiceGrpc.getStartDrainMethod(), request);
  }

  public Outcome controlDrain(ControlDrainRequest.Action action, List<String> targets)
      throws EbbException {
    return namenode.call(
        DrainServiceGrpc.getControlDrainMethod(),
        ControlDrainRequest.newBuilder().setAction(action).addAllTargets(targets).build());
  }

  /** 0 is no limit. With no targets, it is that of all planned moves together. */
  public Outcome setLimit(long bytesPerSecond, List<String> targets) throws EbbException {
    return namenode.call(
        DrainServiceGrpc.getSetLimitMethod(),
        LimitRequest.newBuilder().setLimit(bytesPerSecond).addAllTargets(targets).build());
  }

  public Explanation explain(String subject) throws EbbException {
    return namenode.callAtLength(
        DrainServiceGrpc.getExplainMethod(),
        ExplainRequest.newBuilder().setSubject(subject).build());
  }

  public Outcome startMaintenance(List<String> targets, Duration window) throws EbbException {
    return namenode.call(
        DrainServiceGrpc.getStartMaintenanceMethod(),
        MaintenanceRequest.newBuilder()
            .setDurationMillis(window.toMillis())
            .addAllTargets(targets)
            .build());
  }

  public Verdict judge(JudgeRequest.Question question, List<String> targets) throws EbbException {
    return namenode.callAtLength(
        DrainServiceGrpc.getJudgeMethod(),
        JudgeRequest.newBuilder().setQuestion(question).addAllTargets(targets).build());
  }

  public Removal removeNodes(List<String> targets, boolean force) throws EbbException {
    return namenode.callAtLength(
        DrainServiceGrpc.getRemoveNodesMethod(),
        RemoveNodesRequest.newBuilder().setForce(force).addAllTargets(targets).build());
  }

  public PoolList pools() throws EbbException {
    return namenode.call(PoolServiceGrpc.getListPoolsMethod(), Empty.getDefaultInstance());
  }

  public Outcome changePool(ChangePoolRequest request) throws EbbException {
    return namenode.call(PoolServiceGrpc.getChangePoolMethod(), request);
  }

  public Outcome setPolicy(EbbPath path, Policy policy) throws EbbException {
    return namenode.call(
        PoolServiceGrpc.getSetPolicyMethod(),
        SetPolicyRequest.newBuilder().setPath(path.toString()).setPolicy(policy).build());
  }

  public Outcome unsetPolicy(EbbPath path) throws EbbException {
    return namenode.call(PoolServiceGrpc.getUnsetPolicyMethod(), about(path));
  }

  public GetPolicyResponse policy(EbbPath path) throws EbbException {
    return namenode.call(PoolServiceGrpc.getGetPolicyMethod(), about(path));
  }

  public BalancerStatus balance(BalanceRequest request) throws EbbException {
    return request.getAction() == BalanceRequest.Action.GET
        ? namenode.call(PoolServiceGrpc.getGetBalancerMethod(), Empty.getDefaultInstance())
        : namenode.call(PoolServiceGrpc.getBalanceMethod(), request);
  }

  public String createToken(CreateTokenRequest request) throws EbbException {
    return namenode.call(TokenServiceGrpc.getCreateTokenMethod(), request).getToken();
  }

  public Outcome revokeTokens(RevokeRequest request) throws EbbException {
    return namenode.call(TokenServiceGrpc.getRevokeTokensMethod(), request);
  }

  public Ticket createTicket() throws EbbException {
    return namenode.call(ConsoleServiceGrpc.getCreateTicketMethod(), Empty.getDefaultInstance());
  }

  /** Returns the token of a console's session. Only a namenode may ask. */
  public String redeemTicket(String ticket) throws EbbException {
    return namenode
        .call(
            ConsoleServiceGrpc.getRedeemTicketMethod(),
            RedeemTicketRequest.newBuilder().setTicket(ticket).build())
        .getToken();
  }

  public EventsPage eventsAfter(long id) throws EbbException {
    return events(EventsRequest.newBuilder().setAfter(id).build());
  }

  public EventsPage events(EventsRequest request) throws EbbException {
    return namenode.call(EventServiceGrpc.getListEventsMethod(), request);
  }

  public FileStatus status(EbbPath path) throws EbbException {
    return namenode.call(FileServiceGrpc.getGetStatusMethod(), about(path));
  }

  /** One page of a directory: the entries whose names come after this one. */
  public ListResponse listAfter(EbbPath directory, String name) throws EbbException {
    return namenode.call(
        FileServiceGrpc.getListMethod(),
        ListRequest.newBuilder().setPath(directory.toString()).setStartAfter(name).build());
  }

  /** One run of a file's blocks, from the one that holds the offset. */
  public LocateResponse locate(EbbPath file, long offset) throws EbbException {
    return namenode.call(
        FileServiceGrpc.getLocateMethod(),
        LocateRequest.newBuilder().setPath(file.toString()).setOffset(offset).build());
  }

  /** Hands over each entry as it arrives, on the calling thread. */
  public void checkTree(EbbPath root, Consumer<CheckedFile> each) throws EbbException {
    namenode.stream(
        FsckServiceGrpc.getCheckTreeMethod(),
        about(root),
        batch -> batch.getFilesList().forEach(each));
  }

  public CheckedFile checkBlock(BlockId block) throws EbbException {
    return namenode.call(
        FsckServiceGrpc.getCheckBlockMethod(),
        CheckBlockRequest.newBuilder().setBlockId(block.value()).build());
  }

  public void listOpenFiles(EbbPath root, boolean blockingDecommission, Receiver<LeasedFile> each)
      throws IOException {
    OpenFilesRequest request =
        OpenFilesRequest.newBuilder()
            .setPath(root.toString())
            .setBlockingDecommission(blockingDecommission)
            .build();
    namenode.receive(
        DiagnosticServiceGrpc.getListOpenFilesMethod(), request, OpenFilesPage::getFilesList, each);
  }

  public void listBacklog(Receiver<BacklogEntry> each) throws IOException {
    namenode.receive(
        DiagnosticServiceGrpc.getListBacklogMethod(),
        Empty.getDefaultInstance(),
        BacklogPage::getEntriesList,
        each);
  }

  public void demandReport(NodeAddress node) throws EbbException {
    namenode.call(
        DiagnosticServiceGrpc.getDemandReportMethod(),
        DemandReportRequest.newBuilder().setNodeId(node.getId()).build());
  }

  /** Asks the datanode itself. */
  public ReplicaLocation locateReplica(BlockId block, NodeAddress node) throws EbbException {
    InspectionToken granted =
        namenode.call(
            DiagnosticServiceGrpc.getGrantInspectionMethod(),
            InspectionRequest.newBuilder().setBlockId(block.value()).build());
    return datanodes.call(
        node,
        granted.getToken(),
        DataServiceGrpc.getLocateReplicaMethod(),
        Datanodes.replica(node, block.value()),
        datanodes.timeout());
  }

  /** Writes the namespace as it is at one moment. What was written is no backup if this throws. */
  public void backUp(OutputStream file) throws IOException {
    namenode.receive(
        BackupServiceGrpc.getBackUpMethod(),
        Empty.getDefaultInstance(),
        piece -> List.of(piece.getData()),
        data -> data.writeTo(file));
  }

  @Override
  public void close() {
    channels.close();
  }
}
