package io.ebbfs.common.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.ErrorCode;
import io.grpc.Status;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RpcErrorsTest {
  private static EbbException carried(Throwable thrown) {
    return RpcErrors.fromStatus(RpcErrors.toStatus(thrown), "the peer");
  }

  @ParameterizedTest
  @EnumSource(value = ErrorCode.class, mode = EnumSource.Mode.EXCLUDE, names = "UNRECOGNIZED")
  void anExpectedFailureArrivesWholeEvenIfWrapped(ErrorCode code) {
    EbbException sent = new EbbException(code, "No %s.", "/café 100%");
    assertThat(carried(new CompletionException(sent)).toFailure()).isEqualTo(sent.toFailure());
  }

  @Test
  void otherFailuresAreIoErrorsOrBugs() {
    assertThat(carried(new IOException("disk gone")).code()).isEqualTo(ErrorCode.IO_ERROR);
    assertThat(carried(new IllegalStateException("oops")).code()).isEqualTo(ErrorCode.INTERNAL);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, true",
    "DEADLINE_EXCEEDED, true",
    "CANCELLED, true",
    "UNIMPLEMENTED, false",
    "RESOURCE_EXHAUSTED, false"
  })
  void onlyACallWithNoAnswerIsRetryable(Status.Code code, boolean retryable) {
    EbbException error = RpcErrors.fromStatus(code.toStatus().asRuntimeException(), "the peer");
    assertThat(error.isRetryable()).isEqualTo(retryable);
    assertThat(error).hasMessageContaining("the peer");
  }
}
