/**
 * The test kit's node: it is driven by hand, on memory mode's database.
 */
@NullMarked
package dev.quartet.internal.manual;

import org.jspecify.annotations.NullMarked;
