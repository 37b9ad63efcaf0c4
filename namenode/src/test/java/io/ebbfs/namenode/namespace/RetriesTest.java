package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.eventually;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.SAFE_MODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.rows.RetryRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetriesTest extends NamespaceFixture {
  @Test
  void aRetryGetsItsFirstAnswerAfterARestartAndInSafeMode() throws Exception {
    CreateRequest create = CreateRequest.newBuilder().setCall(ns.call()).setPath("/f").build();
    CreateResponse created = ns.files.create(create);
    long file = created.getInode();
    AddBlockRequest add = ns.addRequest(file).setPrevious(written(ns.addBlock(file), 1)).build();
    // A token is signed anew for each answer, and only while the block is open.
    AddBlockResponse added = ns.files.addBlock(add).toBuilder().clearToken().build();
    assertThat(ns.files.addBlock(add).toBuilder().clearToken().build()).isEqualTo(added);
    CompleteRequest complete = ns.completeRequest(file, written(added.getBlockId(), 2));
    ns.files.complete(complete);

    ns.restart();
    ns.blocks.unwritable = SAFE_MODE;
    ns.blocks.minimum = new CompletableFuture<>();
    assertThat(ns.files.create(create)).isEqualTo(created);
    assertThat(ns.files.addBlock(add)).isEqualTo(added);
    ns.files.complete(complete);
    assertThat(ns.status("/f").getLength()).isEqualTo(3);
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(2);
  }

  @Test
  void aRefusalIsRememberedToo() throws Exception {
    DeleteRequest delete = DeleteRequest.newBuilder().setCall(ns.call()).setPath("/d").build();
    refused(NOT_FOUND, () -> ns.files.delete(delete));
    ns.mkdir("/d", false);
    ns.restart();
    refused(NOT_FOUND, () -> ns.files.delete(delete));
    assertThat(ns.status("/d").getDirectory()).isTrue();
  }

  @Test
  void aLateDuplicateOfARefusedAddBlockAddsNothing() {
    long file = ns.create("/f");
    AddBlockRequest add = ns.addRequest(file).setPrevious(written(ns.addBlock(file), 1)).build();
    ns.blocks.minimum =
        CompletableFuture.failedFuture(new EbbException(NOT_ENOUGH_NODES, "Too few."));
    refused(NOT_ENOUGH_NODES, () -> ns.files.addBlock(add));

    ns.blocks.minimum = CompletableFuture.allOf();
    refused(NOT_ENOUGH_NODES, () -> ns.files.addBlock(add));
    ns.addBlock(file, add.getPrevious());
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(2);
  }

  @Test
  void aCallRefusedAsUnwritableMayBeSentAgain() {
    MkdirRequest mkdir = MkdirRequest.newBuilder().setCall(ns.call()).setPath("/d").build();
    for (ErrorCode code : List.of(NOT_READY, SAFE_MODE)) {
      ns.blocks.unwritable = code;
      refused(code, () -> ns.files.mkdir(mkdir));
    }
    ns.blocks.unwritable = null;
    ns.files.mkdir(mkdir);
    assertThat(ns.status("/d").getDirectory()).isTrue();
  }

  @Test
  void onlyOldAnswersAreForgotten() throws EbbException {
    IntStream.range(0, 600).forEach(i -> ns.mkdir("/", true));
    RetrySweep sweep = ns.newRetrySweep();
    assertThat(sweep.step()).isFalse();
    MkdirRequest recent = MkdirRequest.newBuilder().setCall(ns.call()).setPath("/d").build();
    ns.files.mkdir(recent);
    ns.pass(RetrySweep.KEEP_AT_LEAST);
    assertThat(List.of(sweep.step(), sweep.step())).containsExactly(true, false);
    assertThat(ns.count(Schema.RETRIES)).isOne();
    ns.files.mkdir(recent);

    ns.pass(RetrySweep.KEEP_AT_LEAST);
    sweep.step();
    assertThat(ns.count(Schema.RETRIES)).isZero();
  }

  @Test
  void anAnswerIsKeptForAsLongAsItsClientRetries() {
    CallId patient =
        ns.call().toBuilder().setRetryForMillis(Duration.ofHours(1).toMillis()).build();
    MkdirRequest mkdir = MkdirRequest.newBuilder().setCall(patient).setPath("/d").build();
    ns.files.mkdir(mkdir);
    ns.mkdir("/", true);
    ns.housekeeper.start();

    ns.millis.addAndGet(Duration.ofHours(1).toMillis());
    sweepUntilAnswers(1);
    ns.files.mkdir(mkdir);

    ns.millis.addAndGet(Duration.ofHours(1).toMillis());
    sweepUntilAnswers(0);
  }

  private void sweepUntilAnswers(int left) {
    eventually(
        () -> {
          ns.pass(RetrySweep.KEEP_AT_LEAST);
          return ns.count(Schema.RETRIES) == left;
        });
  }

  @Test
  void anAnswerIsKeptForAsLongAsItsClientIsToldToAskAgain() {
    MkdirRequest request = MkdirRequest.newBuilder().setCall(ns.call()).setPath("/d").build();
    ns.files.mkdir(request);
    Map.Entry<CallId, RetryRow> before =
        ns.edit(tx -> tx.page(Schema.RETRIES, null, null, 1).get(0));
    ns.millis.set(5000);
    ns.answers.keep(before.getKey()).join();

    RetryRow after = ns.edit(tx -> tx.require(Schema.RETRIES, before.getKey()));
    assertThat(after.getTxid()).isGreaterThan(before.getValue().getTxid());
    assertThat(after.getKeepUntilMillis()).isEqualTo(5000);
    assertThat(after.getResponse()).isEqualTo(before.getValue().getResponse());
  }
}
