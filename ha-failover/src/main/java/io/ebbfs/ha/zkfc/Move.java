package io.ebbfs.ha.zkfc;

import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.util.Optional;
import java.util.function.Supplier;

/** What a ZKFC does next to bring the latch and its namenode's role into agreement. */
enum Move {
  /** Be in the election. */
  STAND,
  /** Be out of it. */
  WITHDRAW,
  /** Be out of it for a moment, so that the ZKFC of an active that is well gets the latch back. */
  HOLD_BACK,
  TAKE_OVER,
  /** The namenode is an unhealthy active, and the other can relieve it. */
  HAND_OVER,
  /** The namenode takes itself for the active, but the other has been elected. */
  STEP_DOWN;

  /**
   * The whole of the policy.
   *
   * @param own empty if the namenode does not answer
   * @param other the same for the other namenode, which is asked only if it matters
   * @param wasInOffice at the last look, the namenode was active and the latch was held for it
   */
  static Move decide(
      Optional<RoleStatus> own,
      Supplier<Optional<RoleStatus>> other,
      Standing election,
      boolean wasInOffice,
      boolean mayHoldBack) {
    if (own.isEmpty()) {
      return WITHDRAW;
    }
    if (own.get().getRole() == Role.ACTIVE) {
      // The latch alone is no reason: its holder may be about to hold back, or be long gone.
      if (election.otherLeads() && other.get().filter(Move::claimsTheRole).isPresent()) {
        return STEP_DOWN;
      }
      boolean needsRelief = !isHealthy(own.get()) && election.otherStands();
      return needsRelief && other.get().filter(Move::canRelieve).isPresent() ? HAND_OVER : STAND;
    }
    if (wasInOffice || !isFit(own.get())) {
      return WITHDRAW;
    }
    if (!election.otherLeads() && mayHoldBack && other.get().filter(Move::isWellKept).isPresent()) {
      return HOLD_BACK;
    }
    return election.leads() ? TAKE_OVER : STAND;
  }

  private static boolean isHealthy(RoleStatus namenode) {
    return namenode.getUnhealthy().isEmpty();
  }

  private static boolean isFit(RoleStatus namenode) {
    return isHealthy(namenode) && namenode.getCanTakeOver();
  }

  private static boolean canRelieve(RoleStatus namenode) {
    return isFit(namenode) && namenode.getLogTrouble().isEmpty();
  }

  private static boolean claimsTheRole(RoleStatus namenode) {
    return namenode.getRole() != Role.STANDBY;
  }

  private static boolean isWellKept(RoleStatus namenode) {
    return claimsTheRole(namenode) && isHealthy(namenode) && namenode.getWatched();
  }
}
