package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Goes through a tree depth first. Between slices it keeps its place and no snapshot. */
final class TreeWalk {
  private static final int SLICE = 512;

  record Visit(Inode inode, String path) {}

  private static final class Level {
    final long directory;
    final String path;
    String lastName = "";

    Level(Visit visit) {
      this.directory = visit.inode().id();
      this.path = visit.path();
    }
  }

  private final EbbPath root;
  private final Deque<Level> levels = new ArrayDeque<>();
  private boolean begun;

  TreeWalk(EbbPath root) {
    this.root = root;
  }

  boolean isDone() {
    return begun && levels.isEmpty();
  }

  List<Visit> next(View view) throws EbbException {
    List<Visit> visits = new ArrayList<>();
    if (!begun) {
      begun = true;
      visit(new Visit(new Trail(view, root).target(), root.toString()), visits);
    }
    while (!levels.isEmpty() && Inode.pathOf(view, levels.element().directory).isEmpty()) {
      levels.pop();
    }
    while (!levels.isEmpty() && visits.size() < SLICE) {
      continueIn(view, levels.element(), visits);
    }
    return visits;
  }

  /** Stops at a subdirectory, at the end of the slice or at the end of the directory. */
  private void continueIn(View view, Level level, List<Visit> visits) {
    int depth = levels.size();
    view.scan(
        Schema.ENTRIES,
        new EntryKey(level.directory, level.lastName + '\0'),
        new EntryKey(level.directory + 1, ""),
        (key, row) -> {
          Inode child = new Inode(key, row);
          level.lastName = key.name();
          visit(new Visit(child, child.pathIn(level.path)), visits);
          return levels.size() == depth && visits.size() < SLICE;
        });
    if (levels.size() == depth && visits.size() < SLICE) {
      levels.pop();
    }
  }

  private void visit(Visit visit, List<Visit> visits) {
    visits.add(visit);
    if (visit.inode().row().getLevelsBelow() > 0) {
      levels.push(new Level(visit));
    }
  }
}
