package io.ebbfs.testcluster;

import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The two namenodes of a {@link ProcessCluster} that was started with {@code --ha}. */
public final class ProcessPair implements AutoCloseable {
  /** Who is what at one moment. */
  public record Roles(String active, String standby, long epoch) {
    public String activesZkfc() {
      return active.replace("nn", "zkfc");
    }
  }

  private final HaAdmin admin;

  public ProcessPair(Config config) throws EbbException {
    admin = HaAdmin.connect(config);
  }

  /** Returns when one is the active and the other hot, and a ZKFC watches each. */
  public Roles awaitSteady() throws IOException, InterruptedException {
    List<Roles> found = new ArrayList<>();
    Polling.until("an active and a hot standby", () -> steady().map(found::add).isPresent());
    return found.get(0);
  }

  private Optional<Roles> steady() throws EbbException {
    for (List<String> order : List.of(List.of("nn1", "nn2"), List.of("nn2", "nn1"))) {
      Optional<RoleStatus> active = readyAs(Role.ACTIVE, order.get(0));
      Optional<RoleStatus> standby = readyAs(Role.STANDBY, order.get(1));
      if (active.isPresent()
          && active.map(RoleStatus::getEpoch).equals(standby.map(RoleStatus::getEpoch))) {
        return Optional.of(new Roles(order.get(0), order.get(1), active.get().getEpoch()));
      }
    }
    return Optional.empty();
  }

  private Optional<RoleStatus> readyAs(Role role, String id) throws EbbException {
    return admin
        .statusIfUp(id)
        .filter(status -> status.getRole() == role && status.getHot() && status.getWatched());
  }

  public void awaitActive(String id) throws IOException, InterruptedException {
    Polling.until(
        id + " as the active",
        () -> admin.statusIfUp(id).filter(it -> it.getRole() == Role.ACTIVE).isPresent());
  }

  public void failOver(Roles from) throws EbbException {
    admin.failover(from.active(), from.standby(), Set.of());
  }

  @Override
  public void close() {
    admin.close();
  }
}
