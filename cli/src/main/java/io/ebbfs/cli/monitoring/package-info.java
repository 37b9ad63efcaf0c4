/** A daemon's figures, as Prometheus and HDFS's tooling read them. */
@NullMarked
package io.ebbfs.cli.monitoring;

import org.jspecify.annotations.NullMarked;
