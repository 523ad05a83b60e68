/**
 * Reads the jobs that an application declares, by annotation or as beans.
 */
@NullMarked
package dev.quartet.declaration;

import org.jspecify.annotations.NullMarked;
