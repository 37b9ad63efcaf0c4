package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.ROOT;
import static io.ebbfs.namenode.namespace.ServedNamespace.failure;
import static io.ebbfs.namenode.namespace.ServedNamespace.path;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.RenameRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Who may do what. The tree under /t is ann's, of the group staff, which bo is in and cy is not.
 */
class PermissionsTest {
  private static final List<String> TREE = List.of("/t", "/t/d", "/t/d/f", "/t/e");
  private static final Map<String, Integer> SHIFTS = Map.of("ann", 6, "bo", 3, "cy", 0);

  private static ServedNamespace ns;
  private static long inode;

  /** The digits are the least that the caller needs on each path of the tree. */
  record Rule(String name, String digits, Consumer<ServedNamespace> call) {
    int bitsOn(int index) {
      return digits.charAt(index) - '0';
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Rule> rules() {
    return Stream.of(
        new Rule("status", "1100", ns -> ns.status("/t/d/f")),
        new Rule("rights", "1100", ns -> ns.files.getRights(path("/t/d/f"))),
        new Rule("list", "1500", ns -> ns.list("/t/d")),
        new Rule("list a file", "1100", ns -> ns.list("/t/d/f")),
        new Rule("summarize", "5505", ns -> ns.files.summarize(path("/t"))),
        new Rule("fsck", "5545", ns -> ns.checkTree("/t")),
        new Rule("locate", "1140", ns -> ns.locate("/t/d/f", 0)),
        new Rule("mkdir", "1300", ns -> ns.mkdir("/t/d/new", false)),
        new Rule("mkdir -p", "1300", ns -> ns.mkdir("/t/d/new/deeper", true)),
        new Rule("mkdir -p of what exists", "1000", ns -> ns.mkdir("/t/d", true)),
        new Rule("create", "1300", ns -> ns.fill(ns.create("/t/d/new"), 1)),
        new Rule("create with parents", "1300", ns -> ns.fill(ns.create("/t/d/new/g"))),
        new Rule("overwrite", "1320", ns -> ns.create("/t/d/f", file -> file.setOverwrite(true))),
        new Rule("publish", "1320", ns -> ns.fill(publish("/t/d/f"))),
        new Rule("append", "1120", ns -> ns.fill(ns.append("/t/d/f"), 1)),
        new Rule("truncate", "1120", ns -> ns.truncate("/t/d/f", 0)),
        new Rule("recoverLease", "1120", ns -> ns.recoverLease("/t/d/f")),
        new Rule("setrep", "1120", ns -> ns.set("/t/d/f", file -> file.setReplication(1))),
        new Rule("times", "1120", ns -> ns.set("/t/d/f", file -> file.setModifiedMillis(1))),
        new Rule("rename", "1303", ns -> ns.rename("/t/d/f", "/t/e/f", false)),
        new Rule("rename a directory", "3003", ns -> ns.rename("/t/d", "/t/e/d", false)),
        new Rule("delete", "1300", ns -> ns.delete("/t/d/f", false)),
        new Rule("delete -r of an empty directory", "3000", ns -> ns.delete("/t/e", true)),
        new Rule("delete -r", "3700", ns -> ns.delete("/t/d", true)),
        new Rule("delete -r of two levels", "7700", ns -> ns.delete("/t", true)));
  }

  @BeforeAll
  static void open(@TempDir Path dir) throws EbbException {
    ns = new ServedNamespace(dir);
    ns.set("/", root -> root.setMode(0777).setGroup("staff"));
  }

  @AfterAll
  static void close() {
    ns.close();
  }

  @BeforeEach
  void plantTheTree() {
    ns.as(ROOT).list("/").forEach(top -> ns.delete(top.getPath(), true));
    ns.as("ann").mkdir("/t/e", true);
    inode = ns.create("/t/d/f");
    ns.fill(inode, 5);
  }

  @ParameterizedTest
  @MethodSource("rules")
  void eachBitIsNeededAndTogetherTheyAreEnough(Rule rule) {
    SHIFTS.forEach(
        (user, shift) -> {
          plantTheTree();
          for (int i = 0; i < TREE.size(); i++) {
            // The digits of the other two allow everything, and must not count.
            chmod(TREE.get(i), (0777 & ~(7 << shift)) | (rule.bitsOn(i) << shift));
          }
          List<CheckedFile> before = ns.checkTree("/");
          for (int i = 0; i < TREE.size(); i++) {
            for (int bit : List.of(1, 2, 4)) {
              if ((rule.bitsOn(i) & bit) != 0) {
                assertRefusedWithout(rule, user, TREE.get(i), bit << shift);
              }
            }
          }
          assertThat(ns.as(ROOT).checkTree("/")).isEqualTo(before);
          rule.call.accept(ns.as(user));
        });

    plantTheTree();
    TREE.forEach(path -> chmod(path, 0));
    rule.call.accept(ns.as(ROOT));
  }

  private static void assertRefusedWithout(Rule rule, String user, String path, int bit) {
    int mode = ns.as(ROOT).status(path).getMode();
    chmod(path, 0777 & ~bit);
    EbbException refusal = failure(() -> rule.call.accept(ns.as(user)));
    assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(PERMISSION_DENIED);
    assertThat(refusal.getMessage())
        .startsWith("Permission denied: " + user + " needs ")
        .endsWith(" access to %s (owner ann, group staff, mode %o).".formatted(path, 0777 & ~bit));
    chmod(path, mode);
  }

  @Test
  void theRootIsTraversedLikeAnyDirectory() {
    chmod("/", 0700);
    refused(PERMISSION_DENIED, () -> ns.as("ann").status("/t"));
    assertThat(ns.status("/").getMode()).isEqualTo(0700);
    chmod("/", 0777);
  }

  @ParameterizedTest
  @CsvSource({"ann, true", "bo, true", "root, true", "cy, false"})
  void aStickyDirectoryKeepsEntriesForItsOwnerAndTheirs(String user, boolean allowed) {
    List<Runnable> removals =
        List.of(
            () -> ns.delete("/t/d/f", false),
            () -> ns.delete("/t/d", true),
            () -> ns.delete("/t", true),
            () -> ns.rename("/t/d/f", "/t/d/g", false),
            () -> ns.rename("/mine", "/t/d/f", true),
            () -> ns.create("/t/d/f", file -> file.setOverwrite(true)),
            () -> ns.fill(publish("/t/d/f")));
    for (Runnable removal : removals) {
      plantTheTree();
      chmod("/t", 0777);
      chmod("/t/d", 01777);
      ns.set("/t/d/f", file -> file.setOwner("bo").setMode(0666));
      ns.as(user).create("/mine");
      if (allowed) {
        removal.run();
      } else {
        assertThat(failure(removal))
            .hasMessageContainingAll("Permission denied: cy", "sticky", "/t/d/f (owner bo");
      }
    }
  }

  @Test
  void onlyAnOwnerChangesModeAndGroupAndOnlyAnAdminTheOwner() {
    chmod("/t/d/f", 0777);
    refused(PERMISSION_DENIED, () -> ns.as("bo").chmod("/t/d/f", 0600));
    refused(PERMISSION_DENIED, () -> ns.set("/t/d/f", file -> file.setGroup("bo")));
    refused(PERMISSION_DENIED, () -> ns.set("/t/d/f", file -> file.setOwner("bo")));
    refused(PERMISSION_DENIED, () -> ns.as("ann").set("/t/d/f", file -> file.setOwner("bo")));
    refused(PERMISSION_DENIED, () -> ns.set("/t/d/f", file -> file.setMode(0).setGroup("bo")));
    assertThat(describe("/t/d/f")).isEqualTo("ann:staff 777");

    ns.set("/t/d/f", file -> file.setOwner("ann").setGroup("ann").setMode(0));
    assertThat(describe("/t/d/f")).isEqualTo("ann:ann 0");
    ns.as(ROOT).set("/t/d/f", file -> file.setOwner("cy").setGroup("any"));
    assertThat(describe("/t/d/f")).isEqualTo("cy:any 0");
  }

  @Test
  void missingParentsLetTheirOwnerGoOn() {
    chmod("/t", 01753);
    ns.as("cy")
        .files
        .mkdir(
            MkdirRequest.newBuilder()
                .setCall(ns.call())
                .setPath("/t/a/b")
                .setParents(true)
                .setMode(01440)
                .build());
    ns.create("/t/x/y/f", file -> file.setMode(0400).setParentsMode(0475));

    assertThat(
            Stream.of("/t/a", "/t/a/b", "/t/x", "/t/x/y", "/t/x/y/f")
                .map(PermissionsTest::describe))
        .containsExactly(
            "cy:staff 740", "cy:staff 1440", "cy:staff 751", "cy:staff 751", "cy:staff 400");
  }

  @Test
  void publishingIsCheckedAgainWhenTheNameIsTaken() {
    chmod("/t/e", 01777);
    long late = publish("/t/e/late", "cy");
    ns.as("bo").create("/t/e/late", file -> file.setMode(0666));
    assertThat(failure(() -> ns.as("cy").complete(late))).hasMessageContaining("sticky");

    ns.as("bo").delete("/t/e/late", false);
    chmod("/t/e", 0755);
    refused(PERMISSION_DENIED, () -> ns.as("cy").complete(late));
    ns.abort(late);
    assertThat(ns.list("/t/e")).isEmpty();
  }

  @Test
  void aWriterKeepsItsFileAndAReaderLosesItAtAChmod() {
    ns.append("/t/d/f");
    ns.chmod("/t/d/f", 0);

    ns.fill(inode, 1, 1);
    refused(
        PERMISSION_DENIED,
        () -> ns.files.locate(LocateRequest.newBuilder().setInode(inode).build()));
  }

  @Test
  void aRecursiveDeleteLooksPastItsFirstSlice() {
    ns.mkdirs(1200, "/t/e/%04d"::formatted);
    ns.as(ROOT).mkdir("/t/e/1199/kept/inner", true);

    assertThat(failure(() -> ns.as("ann").delete("/t", true)))
        .hasMessageContaining("access to /t/e/1199/kept (owner root");
    ns.as(ROOT).delete("/t/e/1199/kept/inner", false);
    ns.as("ann").delete("/t", true);
    assertThat(ns.list("/")).isEmpty();
  }

  @Test
  void aDeleteThatIsSentAgainJoinsTheCheckThatIsUnderWay() {
    ns.mkdirs(1200, "/t/e/%04d"::formatted);
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    ns.afterNextSlice(resumed::join);
    DeleteRequest delete =
        DeleteRequest.newBuilder().setCall(ns.call()).setPath("/t").setRecursive(true).build();

    try {
      refused(IN_PROGRESS, () -> ns.as("ann").files.delete(delete));
      // The first slice, which is held, and the next.
      ServedNamespace.eventually(() -> ns.slicesQueued.get() == 2);
      refused(IN_PROGRESS, () -> ns.files.delete(delete));
      assertThat(ns.slicesQueued).hasValue(2);
    } finally {
      resumed.complete(null);
    }

    ServedNamespace.eventually(() -> ns.list("/").isEmpty());
    ns.files.delete(delete);
  }

  @Test
  void aDirectoryMovedInBehindTheCheckIsNotDeleted() {
    ns.mkdirs(1200, "/t/e/%04d"::formatted);
    ns.as("bo").mkdir("/theirs/inner", true);
    RenameRequest slipIn =
        RenameRequest.newBuilder().setSource("/theirs").setTarget("/t/d/theirs").build();
    ns.afterNextSlice(
        () -> ns.edit(tx -> Tree.rename(tx, slipIn, new User("ann", List.of(), false))));
    DeleteRequest delete =
        DeleteRequest.newBuilder().setCall(ns.call()).setPath("/t").setRecursive(true).build();

    refused(NOT_READY, () -> ns.as("ann").delete(delete));
    refused(PERMISSION_DENIED, () -> ns.delete(delete));
    assertThat(ns.list("/t/d/theirs")).hasSize(1);
  }

  private static long publish(String path) {
    return ns.create(path, file -> file.setOverwrite(true).setPublishOnClose(true));
  }

  private static long publish(String path, String user) {
    ns.as(user);
    return publish(path);
  }

  private static void chmod(String path, int mode) {
    ns.as(ROOT).chmod(path, mode);
  }

  private static String describe(String path) {
    var status = ns.status(path);
    return "%s:%s %o".formatted(status.getOwner(), status.getGroup(), status.getMode());
  }
}
