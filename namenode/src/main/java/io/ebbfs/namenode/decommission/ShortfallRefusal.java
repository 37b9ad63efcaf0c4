package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Inspector.Found;
import java.util.List;

/** Words the refusal of a drain, with some of the files that stand in its way. It blocks. */
public final class ShortfallRefusal {
  private static final int FILES_NAMED = 5;

  private final MonitorInbox monitor;
  private final FileNames files;

  public ShortfallRefusal(MonitorInbox monitor, FileNames files) {
    this.monitor = monitor;
    this.files = files;
  }

  /** The flag is the caller's spelling of "force". */
  public EbbException of(Shortfall lack, String forceFlag) throws EbbException {
    List<String> affected = files.ofAll(examples(lack), FILES_NAMED);
    return new EbbException(
        REFUSED,
        "Refused, and nothing has changed: the drain could not finish, as %s.%s %s, or use %s to"
            + " start it and let it wait.",
        lack.arithmetic(),
        affected.isEmpty() ? "" : " Affected files include " + String.join(", ", affected) + ".",
        lack.remedy(),
        forceFlag);
  }

  private List<BlockId> examples(Shortfall lack) throws EbbException {
    Found found = new Found(List.of(), 0);
    while (found.blocks().isEmpty() && found.next() >= 0) {
      int from = found.next();
      found =
          await(
              monitor.ask(
                  core -> core.inspector().search(lack.node(), lack.affected()::contains, from)));
    }
    return found.blocks();
  }
}
