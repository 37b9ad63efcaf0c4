package io.ebbfs.testcluster;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.testcluster.Jmx.NAMENODE;
import static io.ebbfs.testcluster.MiniPair.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.SafeModeRequest.Action;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JmxTest extends ClusterTest {
  private static final String STATE = "FSNamesystemState";

  private Jmx jmx;

  @Test
  void toolingFollowsADrainMaintenanceAndADeath() throws IOException {
    start(1, 1, Map.of(Settings.REPLICATION.key(), "1", Settings.DEAD_AFTER.key(), "3s"));
    jmx = Jmx.of(cluster.namenode());
    files.write("/a", 1000, CreateOptions.DEFAULT).write("/b", 500, CreateOptions.DEFAULT);
    cluster.addDatanode("/r1", Map.of());
    until("its use shows", () -> jmx.number("NameNodeInfo", "Used") == 1500);
    JsonNode first = listed("LiveNodes", "node1");
    assertThat(first.get("adminState").textValue()).isEqualTo("In Service");
    assertThat(first.get("numBlocks").longValue()).isEqualTo(2);
    assertThat(first.get("used").longValue()).isEqualTo(1500);
    assertThat(first.get("location").textValue()).isEqualTo("/r1");
    assertThat(first.get("infoAddr").textValue()).isEqualTo("127.0.0.1:9864");
    assertThat(jmx.nested("LiveNodes").fieldNames())
        .toIterable()
        .contains("node1.example.com:" + cluster.datanode("dn1").address().getPort());

    drainTheFirst();
    maintainTheSecond();
    loseBoth();
  }

  private void drainTheFirst() throws IOException {
    cluster.admin().safeMode(Action.ENTER);
    cluster.exclude("node1.example.com");
    until("it is counted", () -> jmx.number(STATE, "UnderReplicatedBlocks") == 2);
    assertThat(adminState("node1")).isEqualTo("Decommission In Progress");
    JsonNode drain = listed("DecomNodes", "node1");
    assertThat(drain.get("underReplicatedBlocks").intValue()).isEqualTo(2);
    assertThat(drain.get("decommissionOnlyReplicas").intValue()).isEqualTo(2);
    assertThat(drain.get("underReplicateInOpenFiles").intValue()).isZero();
    assertThat(jmx.number(STATE, "NumDecommissioningDataNodes")).isOne();
    assertThat(jmx.text(STATE, "FSState")).isEqualTo("safeMode");
    assertThat(jmx.text("NameNodeInfo", "Safemode")).startsWith("Safe mode is ON. An operator");

    cluster.admin().safeMode(Action.LEAVE);
    until("it is done", () -> adminState("node1").equals("Decommissioned"));
    assertThat(jmx.text("NameNodeInfo", "DecomNodes")).isEqualTo("{}");
    assertThat(jmx.text("NameNodeInfo", "Safemode")).isEmpty();
    assertThat(jmx.number(STATE, "NumDecomLiveDataNodes")).isOne();
    assertThat(jmx.number(STATE, "NumInServiceLiveDataNodes")).isOne();
  }

  private void maintainTheSecond() throws IOException {
    cluster.addDatanode("/r1", Map.of());
    cluster.admin().safeMode(Action.ENTER);
    cluster.admin().startMaintenance(List.of("dn2"), Duration.ofHours(1));
    until(
        "it is counted",
        () ->
            jmx.node("EnteringMaintenanceNodes", "node2").path("maintenanceOnlyReplicas").asInt()
                == 2);
    assertThat(listed("EnteringMaintenanceNodes", "node2").get("underReplicatedBlocks").intValue())
        .isEqualTo(2);
    assertThat(adminState("node2")).isEqualTo("Entering Maintenance");
    assertThat(jmx.number(STATE, "NumEnteringMaintenanceDataNodes")).isOne();

    cluster.admin().safeMode(Action.LEAVE);
    until("it may stop", () -> adminState("node2").equals("In Maintenance"));
    assertThat(jmx.number(STATE, "NumInMaintenanceLiveDataNodes")).isOne();
  }

  private void loseBoth() throws IOException {
    cluster.stopDatanode("dn1");
    cluster.stopDatanode("dn2");
    until("they are dead", () -> jmx.number(STATE, "NumDeadDataNodes") == 2);
    assertThat(listed("DeadNodes", "node1").get("decommissioned").booleanValue()).isTrue();
    assertThat(listed("DeadNodes", "node2").get("decommissioned").booleanValue()).isFalse();
    assertThat(jmx.nested("LiveNodes")).hasSize(1);
    assertThat(jmx.number(STATE, "NumDecomDeadDataNodes")).isOne();
    assertThat(jmx.number(STATE, "NumInMaintenanceDeadDataNodes")).isOne();
    assertThat(jmx.number("FSNamesystem", "MissingBlocks")).isZero();

    cluster.admin().removeNodes(List.of("dn1"), true);
    assertThat(jmx.nested("DeadNodes")).hasSize(1);
  }

  @Test
  void aReadOnlyNodeIsInServiceAndAStaleOneIsLive() throws IOException {
    start(2);
    jmx = Jmx.of(cluster.namenode());
    cluster
        .admin()
        .startDrain(
            StartDrainRequest.newBuilder()
                .addTargets("dn1")
                .setMode(StartDrainRequest.Mode.READ_ONLY)
                .setForce(true)
                .build());
    cluster.stopDatanode("dn2");

    assertThat(List.of(adminState("node1"), adminState("node2"))).containsOnly("In Service");
    assertThat(jmx.number(STATE, "NumInServiceLiveDataNodes")).isEqualTo(2);
    assertThat(jmx.number(STATE, "NumStaleDataNodes")).isOne();
    assertThat(Jmx.of(cluster.datanode("dn1")).beans(null, null).findValuesAsText("name"))
        .containsExactly("java.lang:type=Memory", "java.lang:type=Runtime");
  }

  @Test
  void queriesChooseBeansAndAttributes() throws IOException {
    start(0);
    jmx = Jmx.of(cluster.namenode());
    List<String> all =
        List.of("NameNodeInfo", STATE, "FSNamesystem", "NameNodeStatus", "ReplicatedBlocksState");
    for (String bean : all) {
      assertThat(fieldsOf(jmx.bean(bean)))
          .containsExactlyElementsOf(
              Lists.asList(
                  "name",
                  "modelerType",
                  new MonitoringPage().partsOf(bean).toArray(String[]::new)));
    }
    for (String pattern : List.of(NAMENODE + "*", "Hadoop:*", "Had*:service=Name?ode,*")) {
      assertThat(jmx.beans(pattern, null).findValuesAsText("name"))
          .isEqualTo(Lists.transform(all, NAMENODE::concat));
    }
    assertThat(jmx.beans("Hadoop:name=FSNamesystem*,service=NameNode", null)).hasSize(2);
    assertThat(jmx.beans(NAMENODE + "Other", null)).isEmpty();
    assertThat(jmx.beans(null, null)).hasSize(7);

    JsonNode one = jmx.beans(null, NAMENODE + "FSNamesystem::tag.HAState").required(0);
    assertThat(fieldsOf(one)).containsExactly("name", "modelerType", "tag.HAState");
    assertThat(one.get("tag.HAState").textValue()).isEqualTo("active");
    assertRefused("name=*", null, INVALID_ARGUMENT);
    assertRefused(null, NAMENODE + "FSNamesystem", INVALID_ARGUMENT);
    assertRefused(null, NAMENODE + "FSNamesystem::Other", NOT_FOUND);
  }

  @Test
  void filesAndEditsAreCounted() throws IOException {
    start(0);
    jmx = Jmx.of(cluster.namenode());
    String applied = "LastAppliedOrWrittenTxId";
    long before = Long.parseLong(jmx.nested("JournalTransactionInfo").get(applied).textValue());
    long beganMillis = System.currentTimeMillis();

    new Operator(dir, cluster.confDir()).run("dfs -mkdir -p /a/b/c /d");
    new Operator(dir, cluster.confDir()).run("dfs -mv /d /e");
    assertThat(jmx.number("FSNamesystem", "FilesTotal")).isEqualTo(5);
    cluster.client().delete(EbbPath.of("/a"), true);

    until("it is reclaimed", () -> jmx.number("FSNamesystem", "FilesTotal") == 2);
    JsonNode edits = jmx.nested("JournalTransactionInfo");
    assertThat(edits.get(applied).asLong()).isGreaterThan(before);
    assertThat(edits.get("MostRecentCheckpointTxId").asLong()).isGreaterThan(before);
    assertThat(jmx.number("FSNamesystem", "LastCheckpointTime")).isGreaterThan(beganMillis);
    assertThat(fieldsOf(jmx.nested("NameDirStatuses").get("active")))
        .containsExactly(cluster.dataDir("nn1").toString());
  }

  private void assertRefused(String qry, String get, ErrorCode code) {
    assertThatThrownBy(() -> jmx.beans(qry, get))
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private String adminState(String host) throws IOException {
    return jmx.node("LiveNodes", host).path("adminState").asText();
  }

  /** It must have exactly the documented fields. */
  private JsonNode listed(String list, String host) throws IOException {
    JsonNode node = jmx.node(list, host);
    assertThat(fieldsOf(node)).isEqualTo(new MonitoringPage().partsOf(list));
    return node;
  }

  private static List<String> fieldsOf(JsonNode object) {
    return Lists.newArrayList(object.fieldNames());
  }
}
