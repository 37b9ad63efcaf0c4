package io.ebbfs.namenode.namespace;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.SetLifecycleRequest;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LifecycleTest extends BucketFixture {
  private static final long HOUR = Duration.ofHours(1).toMillis();

  private void setLifecycle(int keep) {
    ns.buckets.setLifecycle(
        SetLifecycleRequest.newBuilder()
            .setCall(ns.call())
            .setPath("/b")
            .setLifecycle(Lifecycle.newBuilder().setExpireNoncurrentMillis(HOUR).setKeep(keep))
            .build());
  }

  /** One whole walk, at this time. */
  private void expireAt(long millis) {
    ns.millis.set(millis);
    Optional<Expiry.Place> place = Optional.of(Expiry.Place.startOf(ns.status("/b").getInode()));
    while (place.isPresent()) {
      Expiry.Place from = place.get();
      place = ns.edit(tx -> Expiry.advance(tx, from));
    }
  }

  @Test
  void aVersionsTimeRunsFromWhenItWasReplaced() {
    setLifecycle(0);
    put("/b/f", 1);
    put("/b/only", 9);
    ns.millis.set(5 * HOUR);
    put("/b/f", 2);
    ns.millis.set(5 * HOUR + 10);
    ns.delete("/b/f", false);

    expireAt(6 * HOUR - 1);
    assertThat(versions("/b")).hasSize(4);
    expireAt(6 * HOUR);
    assertThat(history("/b")).containsExactly("/b/f gone", "/b/f 2", "/b/only 9");
    expireAt(9 * HOUR);
    assertThat(history("/b")).containsExactly("/b/f gone", "/b/only 9");
    assertThat(ns.count(Schema.BLOCKS)).isOne();
  }

  @Test
  void theNewestFewAndThoseThatAreLockedStay() {
    setLifecycle(2);
    label("/b/f", put("/b/f", 1), change -> change.setLegalHold(true));
    label("/b/f", put("/b/f", 2), change -> change.setRetainUntilMillis(3 * HOUR));
    put("/b/f", 3);
    put("/b/f", 4);
    ns.delete("/b/f", false);
    put("/b/f", 5);
    put("/b/f", 6);

    expireAt(2 * HOUR);
    assertThat(history("/b"))
        .containsExactly("/b/f 6", "/b/f 5", "/b/f gone", "/b/f 4", "/b/f 2", "/b/f 1");
    expireAt(3 * HOUR);
    assertThat(history("/b")).doesNotContain("/b/f 2").contains("/b/f 1");
  }

  @Test
  void aStackOfManySlicesGoesByItself() {
    makeFiles(700, i -> "/b/f");
    ns.millis.set(2 * HOUR);
    setLifecycle(300);
    ServedNamespace.eventually(() -> versions("/b").size() == 301);
    expireAt(3 * HOUR);
    assertThat(versions("/b")).hasSize(301);
  }
}
