package dev.keyturn.lab;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** The test is a sweep, works at scale, or is among the slowest. Only {@code mvn verify -Pexhaustive} runs it. */
@Tag("exhaustive")
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface Exhaustive {}
