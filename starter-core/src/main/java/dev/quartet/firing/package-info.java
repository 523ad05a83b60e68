/**
 * A node's part in the cluster's work: claiming what is due, storing how it ended, and
 * taking over from dead nodes.
 */
@NullMarked
package dev.quartet.firing;

import org.jspecify.annotations.NullMarked;
