package io.ebbfs.namenode;

import com.google.common.base.Ticker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.namenode.admission.HostsDrift;
import io.ebbfs.namenode.commands.DrainCommands;
import io.ebbfs.namenode.commands.NodeCommands;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.namenode.explain.Explainer;
import io.ebbfs.namenode.forecast.Forecaster;
import io.ebbfs.namenode.mirroring.MirrorAdmin;
import io.ebbfs.namenode.mirroring.MirrorStatuses;
import io.ebbfs.namenode.mirroring.PeerReads;
import io.ebbfs.namenode.mirroring.Peers;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.SafeModeSwitch;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.FirstAnswers;
import io.ebbfs.namenode.pools.BalancerSwitch;
import io.ebbfs.namenode.pools.PolicyAdmin;
import io.ebbfs.namenode.pools.PoolAdmin;
import io.ebbfs.namenode.rpc.AdminRpc;
import io.ebbfs.namenode.rpc.BackupRpc;
import io.ebbfs.namenode.rpc.BucketRpc;
import io.ebbfs.namenode.rpc.DiagnosticRpc;
import io.ebbfs.namenode.rpc.DrainRpc;
import io.ebbfs.namenode.rpc.EventRpc;
import io.ebbfs.namenode.rpc.FileRpc;
import io.ebbfs.namenode.rpc.FsckRpc;
import io.ebbfs.namenode.rpc.MirrorRpc;
import io.ebbfs.namenode.rpc.OutboxRpc;
import io.ebbfs.namenode.rpc.PeerRpc;
import io.ebbfs.namenode.rpc.PoolRpc;
import io.ebbfs.namenode.status.ClusterStatus;
import io.grpc.BindableService;
import java.util.List;
import java.util.concurrent.Executor;

/** The gRPC services for clients and operators, which only the active answers. */
final class Services {
  private Services() {}

  static List<BindableService> on(
      Machinery parts, Keyring keys, RollingBlockKeys blockKeys, Lifetime life) {
    Executor admin = life.threads("admin", 8);
    Executor treeWalks = life.threads("tree-walk", 2);
    Executor listings = life.threads("listing", Runtime.getRuntime().availableProcessors());
    RowStore store = parts.store;
    NamespaceWriter writer = parts.writer;
    MonitorInbox inbox = parts.inbox;
    BlockLayer blocks = parts.blocks;
    Config config = parts.config;
    Recorder events = new Recorder(writer);
    Forecaster forecaster = new Forecaster(store, inbox, blocks, parts.settings::current);
    ClusterStatus status =
        new ClusterStatus(
            store,
            inbox,
            parts.watches,
            new HostsDrift(parts.applied, config),
            parts.housekeeper::isIdle);
    FirstAnswers answers = new FirstAnswers(writer, blocks);
    Peers peers = new Peers(Ticker.systemTicker());
    life.onStop(peers::close);
    PeerReads peerReads = new PeerReads(store, peers, life.threads("peer", 1));

    return List.of(
        new FileRpc(
            store,
            writer,
            blocks,
            parts.leases,
            blockKeys,
            parts.dispatcher,
            peerReads,
            config,
            listings,
            treeWalks),
        new BucketRpc(store, answers, listings),
        new MirrorRpc(
            new MirrorAdmin(store, writer, answers, keys, peers),
            new MirrorStatuses(parts.dispatcher),
            events,
            admin),
        new PeerRpc(store, blocks, blockKeys),
        new OutboxRpc(parts.dispatcher),
        new DiagnosticRpc(store, blocks, inbox, blockKeys, treeWalks, events, admin),
        new FsckRpc(store, blocks, treeWalks),
        new BackupRpc(store, events, life.threads("backup", 2)),
        new EventRpc(store, admin),
        new PoolRpc(
            new PoolAdmin(store, writer, inbox),
            new PolicyAdmin(store, writer, inbox, config),
            new BalancerSwitch(writer, inbox),
            events,
            admin),
        new AdminRpc(
            parts.hosts,
            forecaster,
            status,
            new SafeModeSwitch(writer, inbox),
            parts.settings,
            events,
            admin),
        new DrainRpc(
            status,
            new DrainCommands(parts.edits, parts.applied, parts.refusal, config),
            new NodeCommands(store, inbox, parts.edits, parts::fileOf),
            forecaster,
            new Explainer(store, inbox, blocks, parts.settings::current),
            admin,
            life.threads("judge", 4)));
  }
}
