/** HDFS's {@code haadmin}: the roles of a pair of namenodes. */
@NullMarked
package io.ebbfs.cli.haadmin;

import org.jspecify.annotations.NullMarked;
