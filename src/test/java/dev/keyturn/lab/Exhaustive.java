package dev.keyturn.lab;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** The test is a long sweep, works at scale, or starts several processes of Keyturn. Only {@code mvn verify -Pexhaustive} runs it. */
@Tag("exhaustive")
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface Exhaustive {}
