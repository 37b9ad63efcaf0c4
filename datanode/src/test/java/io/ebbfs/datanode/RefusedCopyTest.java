package io.ebbfs.datanode;

import static io.ebbfs.datanode.PacedTransferTest.CRAWL;
import static io.ebbfs.datanode.PacedTransferTest.paced;
import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TransferTest.assertFails;
import static io.ebbfs.datanode.TransferTest.copy;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure.Side;
import org.junit.jupiter.api.Test;

class RefusedCopyTest extends Rig {
  @Test
  void aLeavingNodeRefusesCopiesEvenUnderWayButNotClients() throws Exception {
    Node source = start("a");
    Node target = start("b");
    source.write(1, 2 * MIB);
    source.write(2, 100);
    source.session().transfer(target.address(), paced(1, 2 * MIB, CRAWL));
    eventually().until(() -> target.reservedBytes() > 0);

    target.session().refuseCopies(true);
    source.session().transfer(target.address(), copy(2, 100));
    assertFails(source, 1, Side.TARGET, ErrorCode.NODE_LEAVING);
    assertFails(source, 2, Side.TARGET, ErrorCode.NODE_LEAVING);
    assertThat(target.reservedBytes()).isZero();
    source.write(3, 100, target);

    target.session().refuseCopies(false);
    source.session().transfer(target.address(), copy(2, 100));
    target.session().await("STORED 2 100");
    assertThat(target.session().story()).containsExactly("STORED 3 100", "STORED 2 100");
  }

  @Test
  void aCopyWithALimitTakesAnyDiskThatItDoesNotOverfill() throws Exception {
    Node source = start("a");
    Node target = start("b", "dfs.datanode.data.dir=b1,b2", "ebb.datanode.capacity=4m");
    String firstDisk = target.session().lastBeat().getDisks(0).getId();
    for (long block = 1; block <= 3; block++) {
      source.write(block, 2 * MIB);
      Transfer limited =
          copy(block, 2 * MIB).toBuilder().setTargetDiskId(firstDisk).setMaxFill(0.5).build();
      source.session().transfer(target.address(), limited);
      if (block < 3) {
        target.session().await("STORED " + block + " 2097152");
      }
    }
    assertFails(source, 3, Side.TARGET, ErrorCode.NO_SPACE);
    assertThat(source.session().awaitFailure(3).getCause().getMessage()).contains("50% full");
    assertThat(target.session().changes()).map(ReplicaChange::getDisk).containsExactly(0, 1);

    source.session().transfer(target.address(), copy(3, 2 * MIB));
    target.session().await("STORED 3 2097152");
  }
}
