package io.ebbfs.ha.zkfc;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class MoveTest {
  private static final Standing LEADING = new Standing(true, false, true);
  private static final Standing FOLLOWING = new Standing(false, true, true);
  private static final RoleStatus STANDBY =
      RoleStatus.newBuilder().setCanTakeOver(true).setWatched(true).build();
  private static final RoleStatus ACTIVE = STANDBY.toBuilder().setRole(Role.ACTIVE).build();

  @Test
  void aStandbyHoldsBackOnlyBrieflyAndOnlyForAnActiveThatIsWellAndWatched() {
    assertThat(decide(STANDBY, ACTIVE, LEADING, true)).isEqualTo(Move.HOLD_BACK);
    assertThat(decide(STANDBY, ACTIVE, LEADING, false)).isEqualTo(Move.TAKE_OVER);
    assertThat(decide(STANDBY, ACTIVE, FOLLOWING, true)).isEqualTo(Move.STAND);
    for (RoleStatus other :
        Arrays.asList(null, STANDBY, ill(ACTIVE), ACTIVE.toBuilder().setWatched(false).build())) {
      assertThat(decide(STANDBY, other, LEADING, true)).isEqualTo(Move.TAKE_OVER);
    }
  }

  @Test
  void anActiveStepsDownOnlyForANamenodeThatHasTheLatchAndClaimsTheRole() {
    assertThat(decide(ACTIVE, ACTIVE, FOLLOWING, true)).isEqualTo(Move.STEP_DOWN);
    assertThat(decide(ACTIVE, STANDBY, FOLLOWING, true)).isEqualTo(Move.STAND);
    assertThat(decide(ACTIVE, null, FOLLOWING, true)).isEqualTo(Move.STAND);
    assertThat(decide(ACTIVE, ACTIVE, LEADING, true)).isEqualTo(Move.STAND);
  }

  @Test
  void anUnhealthyActiveStaysUnlessTheOtherCanRelieveIt() {
    assertThat(decide(ill(ACTIVE), STANDBY, LEADING, true)).isEqualTo(Move.HAND_OVER);
    assertThat(decide(ill(ACTIVE), STANDBY, new Standing(true, false, false), true))
        .isEqualTo(Move.STAND);
    RoleStatus cutOff = STANDBY.toBuilder().setLogTrouble("No journal node answers.").build();
    for (RoleStatus other : Arrays.asList(null, ill(STANDBY), behind(), cutOff)) {
      assertThat(decide(ill(ACTIVE), other, LEADING, true)).isEqualTo(Move.STAND);
    }
  }

  @Test
  void aNamenodeThatCannotServeIsOutOfTheElection() {
    for (RoleStatus own : Arrays.asList(null, ill(STANDBY), behind())) {
      assertThat(decide(own, null, LEADING, true)).isEqualTo(Move.WITHDRAW);
    }
  }

  private static Move decide(
      RoleStatus own, RoleStatus other, Standing election, boolean mayHoldBack) {
    return Move.decide(
        Optional.ofNullable(own), () -> Optional.ofNullable(other), election, false, mayHoldBack);
  }

  private static RoleStatus ill(RoleStatus status) {
    return status.toBuilder().setUnhealthy("Its disk is full.").build();
  }

  private static RoleStatus behind() {
    return STANDBY.toBuilder().setCanTakeOver(false).build();
  }
}
