package io.ebbfs.namenode.replication;

import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Registration;
import java.util.List;

/**
 * A datanode in more detail than its report has.
 *
 * @param registration blank if it has not connected since this namenode started
 * @param receiving the copies that are on their way to it
 */
public record NodeVitals(
    DatanodeReport report,
    boolean replaced,
    Registration registration,
    List<DiskStatus> disks,
    int receiving) {}
