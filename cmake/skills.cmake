# Compiles the skills and the instructions block, which `tma1 install` writes, into the program.
set(skills_dir "${CMAKE_SOURCE_DIR}/packaging/plugin/skills")
file(GLOB_RECURSE skill_paths CONFIGURE_DEPENDS "${skills_dir}/*.md")
tma1_embed(skill_files "${skills_dir}" skill_sources ${skill_paths})
tma1_embed(instruction_files "${CMAKE_SOURCE_DIR}/packaging" skill_sources
    "${CMAKE_SOURCE_DIR}/packaging/instructions.md")
target_sources(tma1_core PRIVATE ${skill_sources})
