package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.failure;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VersionAccessTest extends BucketFixture {
  @BeforeEach
  void openToAll() {
    ns.chmod("/b", 0777);
    ns.as("ann");
  }

  @Test
  void anOldVersionIsNoMoreOpenThanTheFileIsNow() {
    String old = put("/b/f", 10);
    put("/b/f", 20);
    ns.as("bo");
    assertThat(pieces("/b/f", old)).hasSize(1);

    ns.as("ann").chmod("/b/f", 0600);
    String secret = newest("/b/f");
    ns.as("bo");
    refused(PERMISSION_DENIED, () -> pieces("/b/f", old));
    refused(PERMISSION_DENIED, () -> restore("/b/f", old));
    ns.delete("/b/f", false);
    refused(PERMISSION_DENIED, () -> pieces("/b/f", secret));
    refused(PERMISSION_DENIED, () -> pieces("/b/f", old));
    put("/b/f", 1);
    refused(PERMISSION_DENIED, () -> pieces("/b/f", old));
  }

  @Test
  void whatADirectoryHidStaysHiddenWhenItIsRemovedOrMadeAgain() {
    String id = put("/b/private/f", 10);
    ns.chmod("/b/private", 0700);
    ns.as("bo");
    assertThat(versions("/b")).isEmpty();
    refused(PERMISSION_DENIED, () -> versions("/b/private/f"));
    refused(PERMISSION_DENIED, () -> pieces("/b/private/f", id));

    ns.as("ann").delete("/b/private", true);
    ns.as("bo");
    for (int round = 0; round < 2; round++) {
      assertThat(versions("/b")).isEmpty();
      refused(PERMISSION_DENIED, () -> pieces("/b/private/f", id));
      refused(PERMISSION_DENIED, () -> restore("/b/private/f", id));
      ns.mkdir("/b/private", true);
    }

    ns.as("ann");
    assertThat(pieces("/b/private/f", id)).hasSize(1);
  }

  @Test
  void onlyAnOwnerChangesAVersionAndOnlyAnAdminWeakensALock() {
    String id = put("/b/f", 10);
    ns.as("bo");
    refused(PERMISSION_DENIED, () -> purge("/b/f", id));
    refused(PERMISSION_DENIED, () -> label("/b/f", id, change -> change.setLegalHold(true)));

    ns.as("ann");
    label("/b/f", id, change -> change.setLegalHold(true).setRetainUntilMillis(1000));
    label("/b/f", id, change -> change.setRetainUntilMillis(2000));
    refused(PERMISSION_DENIED, () -> label("/b/f", id, change -> change.setLegalHold(false)));
    refused(
        PERMISSION_DENIED, () -> label("/b/f", id, change -> change.setRetainUntilMillis(1999)));

    ns.as(ServedNamespace.ROOT);
    label("/b/f", id, change -> change.setLegalHold(false).setRetainUntilMillis(0));
    ns.chmod("/b", 0755);
    ns.as("ann");
    assertThat(failure(() -> purge("/b/f", id))).hasMessageContaining("needs write access to /b");
  }

  @Test
  void aFileThatIsClosedUnderANewNameIsClosedUnderItsOld() {
    String id = put("/b/temporary", 10);
    ns.rename("/b/temporary", "/b/secret", false);
    ns.chmod("/b/secret", 0600);
    ns.as("bo");
    refused(PERMISSION_DENIED, () -> pieces("/b/temporary", id));
  }

  @Test
  void aRefusedDeleteNamesNoVersionThatIsHidden() {
    label("/b/d/hidden", put("/b/d/hidden"), change -> change.setLegalHold(true));
    ns.rename("/b/d", "/b/e", false);
    ns.as("bo").mkdir("/b/d", false);
    assertThat(failure(() -> ns.delete("/b/d", true)))
        .hasMessageContaining("a version below it is under a legal hold");
  }

  @Test
  void aRestoreGivesNoSayOverTheCopiesOfAnothersVersion() {
    String id = put("/b/f", 10);
    ns.chmod("/b/f", 0666);
    ns.as("bo");
    restore("/b/f", id);
    ns.set("/b/f", change -> change.setReplication(1));
    assertThat(ns.blockRow(pieces("/b/f", "").get(0).block()).getReplication()).isEqualTo(3);
  }

  @Test
  void onlyAnAdminMovesABucket() {
    ns.as(ServedNamespace.ROOT).chmod("/", 0777);
    ns.as("ann");
    assertThat(failure(() -> ns.rename("/b", "/c", false)))
        .hasMessageContaining("must be an admin");
  }
}
