package io.ebbfs.cli.pool;

import static io.ebbfs.proto.PoolServiceGrpc.getChangePoolMethod;
import static io.ebbfs.proto.PoolServiceGrpc.getGetPolicyMethod;
import static io.ebbfs.proto.PoolServiceGrpc.getListPoolsMethod;
import static io.ebbfs.proto.PoolServiceGrpc.getSetPolicyMethod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.cli.Outcome;
import io.ebbfs.cli.ScriptedNamenode;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.GetPolicyResponse;
import io.ebbfs.proto.PoolList;
import io.ebbfs.proto.PoolStatus;
import io.ebbfs.proto.SetPolicyRequest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code ebb pool} and {@code ebb policy} against a scripted namenode. */
class PoolCommandsTest {
  @TempDir Path dir;
  private ScriptedNamenode namenode;

  @BeforeEach
  void serve() throws IOException {
    namenode = new ScriptedNamenode(dir);
  }

  @AfterEach
  void stop() {
    namenode.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a=70,b=100", "a=70, b", " a = 70 % ; b = 100% ;", "a=70 b=100"})
  void poolsAreReadAsPeopleWriteThem(String pools) {
    namenode.answer(getSetPolicyMethod(), io.ebbfs.proto.Outcome.getDefaultInstance());

    Outcome.of(dir, "policy", "set", "/logs/", "--pools", pools, "--strict");

    SetPolicyRequest asked = namenode.asked(SetPolicyRequest.class).get(0);
    assertThat(asked.getPath()).isEqualTo("/logs");
    assertThat(asked.getPolicy().getStrict()).isTrue();
    assertThat(asked.getPolicy().getSharesList())
        .map(share -> share.getPool() + ":" + share.getWeight())
        .containsExactly("a:70", "b:100");
  }

  @Test
  void havingNoPolicyIsAnAnswer() throws IOException {
    namenode.answer(getGetPolicyMethod(), GetPolicyResponse.getDefaultInstance());

    assertThat(namenode.ebb("policy get /a").out()).contains("/a has no policy");
    assertThat(namenode.ebb("policy get /a --json").json().get("policy").isNull()).isTrue();
  }

  @Test
  void activatingKeepsTheWeightAndAWeightOfZeroIsSent() {
    namenode.answer(getChangePoolMethod(), io.ebbfs.proto.Outcome.getDefaultInstance());

    namenode.ebb("pool activate new");
    namenode.ebb("pool weight old 0");

    assertThat(namenode.asked(ChangePoolRequest.class))
        .containsExactly(
            ChangePoolRequest.newBuilder().setName("new").setActivate(true).build(),
            ChangePoolRequest.newBuilder().setName("old").setWeight(0).build());
  }

  @Test
  void theListShowsStateAndShare() throws IOException {
    namenode.answer(
        getListPoolsMethod(),
        PoolList.newBuilder()
            .addPools(PoolStatus.newBuilder().setName("new").setPending(true))
            .addPools(PoolStatus.newBuilder().setName("old").setShare(1)));

    assertThat(namenode.ebb("pool list").out())
        .containsSubsequence("new", "PENDING", "old", "ACTIVE", "100.0%");
    assertThat(namenode.ebb("pool list --json").json().findValuesAsText("state"))
        .containsExactly("PENDING", "ACTIVE");
  }
}
