/**
 * Runs the shop as a cluster on one machine. An application of your own needs none of
 * this.
 */
@NullMarked
package dev.quartet.sample.launcher;

import org.jspecify.annotations.NullMarked;
