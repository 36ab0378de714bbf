"""VCF, plain or compressed, as a stream: sites files by their tags, and genotype files by a panel."""
