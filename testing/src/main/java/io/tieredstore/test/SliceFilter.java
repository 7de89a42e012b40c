package io.tieredstore.test;

import io.tieredstore.repository.TieredRepository;
import java.util.stream.Stream;
import org.springframework.boot.test.context.filter.annotation.StandardAnnotationCustomizableTypeExcludeFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.MethodMetadata;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;

/** Keeps the application's components out, but for configuration that its repositories cannot do without. */
final class SliceFilter extends StandardAnnotationCustomizableTypeExcludeFilter<TieredTest> {
    private static final String REPOSITORY_API = TieredRepository.class.getPackageName() + ".";

    SliceFilter(Class<?> testClass) {
        super(testClass);
    }

    @Override
    protected boolean isUseDefaultFilters() {
        return true;
    }

    @Override
    protected boolean defaultInclude(MetadataReader reader, MetadataReaderFactory readers) {
        AnnotationMetadata type = reader.getAnnotationMetadata();
        return Stream.concat(
                        type.getAnnotationTypes().stream(),
                        type.getAnnotatedMethods(Bean.class.getName()).stream().map(MethodMetadata::getReturnTypeName))
                .anyMatch(name -> name.startsWith(REPOSITORY_API));
    }
}
