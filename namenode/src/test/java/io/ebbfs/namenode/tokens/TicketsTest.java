package io.ebbfs.namenode.tokens;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.ebbfs.common.EbbException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TicketsTest {
  private long nowNanos;
  private final Tickets tickets =
      new Tickets(
          new Ticker() {
            @Override
            public long read() {
              return nowNanos;
            }
          });

  @Test
  void aTicketWorksOnceAndForFiveMinutes() throws EbbException {
    String first = tickets.issue("ann", "one");
    String second = tickets.issue("ann", "two");
    nowNanos = Duration.ofMinutes(5).toNanos() - 1;
    assertThat(tickets.redeem(first)).isEqualTo("one");
    assertRefused(first);
    nowNanos++;
    assertRefused(second);
  }

  @Test
  void aUserPushesOutOnlyTheirOwn() throws EbbException {
    String bobs = tickets.issue("bob", "b");
    List<String> anns = new ArrayList<>();
    for (int i = 0; i <= Tickets.MOST; i++) {
      anns.add(tickets.issue("ann", "a"));
    }
    assertRefused(anns.get(Tickets.MOST - Tickets.MOST_FOR_A_USER));
    assertThat(tickets.redeem(anns.get(Tickets.MOST - Tickets.MOST_FOR_A_USER + 1))).isEqualTo("a");
    assertThat(tickets.redeem(bobs)).isEqualTo("b");
  }

  @Test
  void allUsersTogetherAreBoundedUntilTicketsExpire() throws EbbException {
    for (int i = 0; i < Tickets.MOST; i++) {
      tickets.issue("user" + i, "t");
    }
    assertThatThrownBy(() -> tickets.issue("late", "t")).hasMessageContaining("the limit");
    nowNanos = Tickets.LIFETIME.toNanos();
    assertThat(tickets.redeem(tickets.issue("late", "t"))).isEqualTo("t");
  }

  private void assertRefused(String ticket) {
    assertThatThrownBy(() -> tickets.redeem(ticket)).hasMessageContaining("used or has expired");
  }
}
