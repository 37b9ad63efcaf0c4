package io.ebbfs.ha.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.netty.util.HashedWheelTimer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.bookkeeper.client.BKException.BKNotEnoughBookiesException;
import org.apache.bookkeeper.client.BookiesHealthInfo;
import org.apache.bookkeeper.client.DistributionSchedule.WriteSet;
import org.apache.bookkeeper.client.EnsemblePlacementPolicy;
import org.apache.bookkeeper.conf.ClientConfiguration;
import org.apache.bookkeeper.feature.FeatureProvider;
import org.apache.bookkeeper.net.BookieId;
import org.apache.bookkeeper.net.DNSToSwitchMapping;
import org.apache.bookkeeper.proto.BookieAddressResolver;
import org.apache.bookkeeper.stats.StatsLogger;
import org.jspecify.annotations.Nullable;

/**
 * Has BookKeeper use the journal nodes that answer. Left to itself it uses those that are
 * registered, as a dead or frozen one is until its session expires. Public for BookKeeper's sake.
 */
public final class Placement implements EnsemblePlacementPolicy {
  private static final String MEMBERS = "ebb-members";

  private volatile List<BookieId> answering = List.of();
  private volatile @Nullable BookieId quickest;

  /** The metadata with which a new ledger is put on exactly these nodes. */
  static Map<String, byte[]> on(List<BookieId> members) {
    return Map.of(MEMBERS, Joiner.on(',').join(members).getBytes(UTF_8));
  }

  void replaceFrom(List<BookieId> answering) {
    this.answering = answering;
  }

  void readFirstFrom(BookieId node) {
    quickest = node;
  }

  @Override
  public PlacementResult<List<BookieId>> newEnsemble(
      int size, int writes, int acks, Map<String, byte[]> metadata, Set<BookieId> excluded) {
    String members = new String(Objects.requireNonNull(metadata.get(MEMBERS)), UTF_8);
    return PlacementResult.of(
        Splitter.on(',').splitToStream(members).map(BookieId::parse).toList(),
        PlacementPolicyAdherence.MEETS_STRICT);
  }

  /** Asked only when too few members are left to acknowledge an entry. */
  @Override
  public PlacementResult<BookieId> replaceBookie(
      int size,
      int writes,
      int acks,
      Map<String, byte[]> metadata,
      List<BookieId> members,
      BookieId failed,
      Set<BookieId> excluded)
      throws BKNotEnoughBookiesException {
    return PlacementResult.of(
        answering.stream()
            .filter(node -> !members.contains(node) && !excluded.contains(node))
            .findFirst()
            .orElseThrow(BKNotEnoughBookiesException::new),
        PlacementPolicyAdherence.MEETS_STRICT);
  }

  @Override
  public WriteSet reorderReadSequence(
      List<BookieId> members, BookiesHealthInfo health, WriteSet order) {
    for (int i = 1; i < order.size(); i++) {
      if (members.get(order.get(i)).equals(quickest)) {
        order.moveAndShift(i, 0);
      }
    }
    return order;
  }

  @Override
  public WriteSet reorderReadLACSequence(
      List<BookieId> members, BookiesHealthInfo health, WriteSet order) {
    return order;
  }

  @Override
  public EnsemblePlacementPolicy initialize(
      ClientConfiguration settings,
      Optional<DNSToSwitchMapping> racks,
      HashedWheelTimer timer,
      FeatureProvider features,
      StatsLogger stats,
      BookieAddressResolver addresses) {
    return this;
  }

  @Override
  public void uninitalize() {}

  /** Returns those to disconnect. A node that has only lost its session must stay in use. */
  @Override
  public Set<BookieId> onClusterChanged(Set<BookieId> writable, Set<BookieId> readOnly) {
    return Set.of();
  }

  @Override
  public void registerSlowBookie(BookieId node, long entry) {}
}
