package io.tieredstore.repository.internal;

import io.tieredstore.repository.EnableTieredRepositories;
import java.lang.annotation.Annotation;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanNameGenerator;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.data.repository.config.RepositoryBeanDefinitionRegistrarSupport;
import org.springframework.data.repository.config.RepositoryConfigurationExtension;

/** Registers the repositories that {@link EnableTieredRepositories} asks for. */
public final class TieredRepositoriesRegistrar extends RepositoryBeanDefinitionRegistrarSupport {

    @Override
    public void registerBeanDefinitions(
            AnnotationMetadata metadata, BeanDefinitionRegistry registry, BeanNameGenerator names) {
        super.registerBeanDefinitions(metadata, registry, names);
        JpaClaims.makeRoom(registry);
    }

    @Override
    protected Class<? extends Annotation> getAnnotation() {
        return EnableTieredRepositories.class;
    }

    @Override
    protected RepositoryConfigurationExtension getExtension() {
        return new TieredRepositoryExtension();
    }
}
