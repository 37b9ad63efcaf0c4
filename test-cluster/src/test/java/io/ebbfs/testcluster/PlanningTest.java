package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of forecasts and explanations share. */
abstract class PlanningTest extends ClusterTest {
  static final CreateOptions ONE_COPY = CreateOptions.DEFAULT.withReplication(1);

  static StartDrainRequest.Builder drain(String... targets) {
    return StartDrainRequest.newBuilder().addAllTargets(List.of(targets));
  }

  void begin(StartDrainRequest.Builder request) throws IOException {
    cluster.admin().startDrain(request.build());
  }

  void addToPool(String pool) throws IOException {
    cluster.addDatanode("/r1", Map.of(Settings.POOL.key(), pool));
  }

  void addWithCapacity(String capacity) throws IOException {
    cluster.addDatanode("/r1", Map.of(Settings.DISK_CAPACITY.key(), capacity));
  }

  void setPolicy(String directory, String pool, boolean strict) throws IOException {
    cluster.client().mkdirs(EbbPath.of(directory));
    Policy.Share.Builder share = Policy.Share.newBuilder().setPool(pool).setWeight(100);
    cluster
        .admin()
        .setPolicy(
            EbbPath.of(directory), Policy.newBuilder().addShares(share).setStrict(strict).build());
  }

  static void assertFails(ThrowingCallable call, ErrorCode code, String words) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(words);
  }
}
