/**
 * The jobs that an application declares, by annotation or as beans.
 */
@NullMarked
package dev.quartet.internal.definition;

import org.jspecify.annotations.NullMarked;
