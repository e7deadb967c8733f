penreg_add_install_test(docs "git;c++;dpkg-shlibdeps;file" run_blocks.sh)
