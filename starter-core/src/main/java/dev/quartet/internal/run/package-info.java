/**
 * The values that describe a run at each step of its life.
 */
@NullMarked
package dev.quartet.internal.run;

import org.jspecify.annotations.NullMarked;
