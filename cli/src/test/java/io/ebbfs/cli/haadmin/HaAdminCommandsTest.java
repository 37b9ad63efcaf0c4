package io.ebbfs.cli.haadmin;

import static io.ebbfs.proto.HaServiceGrpc.getBecomeActiveMethod;
import static io.ebbfs.proto.HaServiceGrpc.getBecomeStandbyMethod;
import static io.ebbfs.proto.HaServiceGrpc.getGetRoleMethod;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.cli.Outcome;
import io.ebbfs.cli.ScriptedNamenode;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ReconfigureResponse;
import io.ebbfs.proto.RoleChange;
import io.ebbfs.proto.RoleStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HaAdminCommandsTest {
  @TempDir Path dir;
  private ScriptedNamenode nn1;
  private ScriptedNamenode nn2;

  @BeforeEach
  void startAPairWithZkfcs() throws IOException {
    nn1 = new ScriptedNamenode(dir);
    nn2 = new ScriptedNamenode(Files.createDirectory(dir.resolve("nn2")));
    Files.writeString(
        dir.resolve("conf/ebb.properties"),
        "ebb.ha.namenodes=nn1=%s,nn2=%s".formatted(nn1.address(), nn2.address()));
    nn1.answer(getGetRoleMethod(), active("nn1"));
    nn1.answer(getBecomeStandbyMethod(), standby("nn1"));
    nn2.answer(getGetRoleMethod(), standby("nn2"));
    nn2.answer(getBecomeActiveMethod(), active("nn2"));
  }

  @AfterEach
  void stop() {
    nn1.close();
    nn2.close();
  }

  @Test
  void statesArePrintedAsScriptsExpectThem() {
    assertThat(haadmin("-getServiceState nn1")).isEqualTo(new Outcome(0, "active\n", ""));
    assertThat(haadmin("-ns prod -getServiceState nn2")).isEqualTo(new Outcome(0, "standby\n", ""));
    assertThat(haadmin("-getAllServiceState").out())
        .isEqualTo("%-50s active    \n%-50s standby   \n".formatted(nn1.address(), nn2.address()));
  }

  @Test
  void aSilentNamenodeFailsItsOwnQuestionsButNotTheListing() throws IOException {
    nn1.answer(getGetRoleMethod(), ScriptedNamenode.AWAY);
    nn2.answer(getGetRoleMethod(), standby("nn2").setTxid(42).setLastChange("It started."));

    assertFails("-getServiceState nn1", "Cannot reach nn1 at " + nn1.address());
    assertFails("-checkHealth nn1", "Cannot reach nn1");
    Outcome listing = haadmin("-getAllServiceState");
    assertThat(listing.exitCode()).isZero();
    assertThat(listing.out()).contains(" Failed to connect: ", " standby");
    JsonNode both = haadmin("-getAllServiceState --json").json().path("namenodes");
    assertThat(both.at("/0/state").isNull()).isTrue();
    assertThat(both.at("/1/txid").asLong()).isEqualTo(42);
    assertThat(both.at("/1/hot").asBoolean()).isTrue();
    assertThat(both.at("/1/lastChange").asText()).isEqualTo("It started.");
  }

  @Test
  void theHealthCheckIsSilentUnlessItFails() {
    nn2.answer(getGetRoleMethod(), standby("nn2").setUnhealthy("Its disk is full."));

    assertThat(haadmin("-checkHealth nn1")).isEqualTo(new Outcome(0, "", ""));
    assertFails("-checkHealth nn2", "Its disk is full.");
  }

  @Test
  void aFailoverWaitsForAHotSuccessorAndLeavesTheTakeoverToItsZkfc() {
    nn2.answer(
        getGetRoleMethod(),
        standby("nn2").setHot(false),
        standby("nn2"),
        standby("nn2"),
        active("nn2"));

    assertThat(haadmin("-failover nn1 nn2"))
        .isEqualTo(new Outcome(0, "Failover from nn1 to nn2 successful\n", ""));
    assertThat(nn1.asked(RoleChange.class))
        .extracting(RoleChange::getReason)
        .containsExactly("for a failover from nn1 to nn2");
    assertThat(nn2.asked(RoleChange.class)).isEmpty();
  }

  @Test
  void withoutZkfcsAFailoverMakesBothChanges() {
    nn1.answer(getGetRoleMethod(), active("nn1").setWatched(false));
    nn2.answer(getGetRoleMethod(), standby("nn2").setWatched(false).setHot(false));

    assertThat(haadmin("-failover --forcefence --forceactive nn1 nn2").exitCode()).isZero();
    assertThat(nn1.asked(RoleChange.class)).hasSize(1);
    assertThat(nn2.asked(RoleChange.class)).hasSize(1);
  }

  @Test
  void aFailoverThatIsNeedlessOrCannotWorkChangesNothing() {
    assertThat(haadmin("-failover nn2 nn1").exitCode()).isZero();
    assertFails("-failover nn1 nn1", "to itself");
    assertFails("-failover --forceactive nn1 nn2", "leave out --forceactive");
    nn2.answer(getGetRoleMethod(), standby("nn2").setUnhealthy("Its disk is full."));
    assertFails("-failover nn1 nn2", "nn2 is not fit to take over (Its disk is full)");
    nn2.answer(getGetRoleMethod(), standby("nn2").setHot(false));
    assertFails("-failover nn1 nn2 -D ha.health-monitor.rpc-timeout.ms=2000", "yet to report");
    nn2.answer(getGetRoleMethod(), standby("nn2").setOutOfElection(true));
    assertFails(
        "-failover nn1 nn2 -D ha.health-monitor.rpc-timeout.ms=2000", "not in the election");
    nn2.answer(getGetRoleMethod(), standby("nn2").setWatched(false));
    assertFails("-failover nn1 nn2", "No ZKFC watches nn2");

    assertThat(nn1.asked(RoleChange.class)).isEmpty();
    assertThat(nn2.asked(RoleChange.class)).isEmpty();
  }

  @Test
  void aFailoverThatBouncesBackFails() {
    assertFails(
        "-failover nn1 nn2 -D ha.health-monitor.rpc-timeout.ms=2000", "nn1 is active again");
  }

  @Test
  void manualTransitionsTakeForceWhileAZkfcWatchesOrTheOtherIsActive() {
    assertFails("-transitionToStandby nn1", "--forcemanual");
    assertFails("-transitionToActive nn2", "--forcemanual");
    assertFails("-transitionToActive --forcemanual nn2", "nn1 is already active");
    assertThat(nn1.asked(RoleChange.class)).isEmpty();
    assertThat(nn2.asked(RoleChange.class)).isEmpty();

    assertThat(haadmin("--forcemanual -transitionToActive --forceactive nn2"))
        .isEqualTo(new Outcome(0, "", ""));
    assertThat(haadmin("-transitionToStandby nn1 --forcemanual")).isEqualTo(new Outcome(0, "", ""));
    assertThat(nn1.asked(RoleChange.class)).hasSize(1);
    assertThat(nn2.asked(RoleChange.class)).hasSize(1);
  }

  @Test
  void wrongNamesAndSettingsAreExplained() {
    assertFails("-getServiceState nn3", "There is no namenode 'nn3'; the pair is nn1 and nn2.");
    assertFails("-getAllServiceState -D ebb.ha.namenodes=", "This cluster has one namenode");
    nn2.answer(getGetRoleMethod(), standby("nn1"));
    assertFails("-getServiceState nn2", "is nn1, not nn2");
    assertThat(haadmin("-failover nn1").exitCode()).isEqualTo(2);
  }

  @Test
  void reconfigReachesBothNamenodes() {
    nn1.answer(AdminServiceGrpc.getReconfigureMethod(), ReconfigureResponse.newBuilder());
    nn2.answer(AdminServiceGrpc.getReconfigureMethod(), ReconfigureResponse.newBuilder());

    assertThat(nn1.ebb("dfsadmin -reconfig").exitCode()).isZero();
    assertThat(nn1.ebb("dfsadmin -reconfig namenode " + nn2.address() + " start").exitCode())
        .isZero();

    assertThat(nn1.asked(Empty.class)).hasSize(1);
    assertThat(nn2.asked(Empty.class)).hasSize(2);
  }

  private Outcome haadmin(String line) {
    return nn1.ebb("haadmin " + line);
  }

  private void assertFails(String line, String words) {
    Outcome outcome = haadmin(line);
    assertThat(outcome.err()).contains(words);
    assertThat(outcome.exitCode()).isEqualTo(1);
  }

  private static RoleStatus.Builder standby(String id) {
    return RoleStatus.newBuilder().setId(id).setCanTakeOver(true).setHot(true).setWatched(true);
  }

  private static RoleStatus.Builder active(String id) {
    return standby(id).setRole(RoleStatus.Role.ACTIVE);
  }
}
