define i32 @attention(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3, ptr noalias %tensor4) nounwind {
%v12 = alloca [1 x i64], align 64
%v18 = alloca [1 x i64], align 64
%v36 = alloca [1 x i64], align 64
%v44 = alloca [1 x i64], align 64
%v119 = alloca [1 x i64], align 64
%v122 = alloca [1 x i64], align 64
%v249 = alloca [1 x i64], align 64
%v255 = alloca [1 x i64], align 64
%v384 = alloca [16 x float], align 64
%v385 = alloca [16 x float], align 64
%v386 = alloca [1 x i64], align 64
%v394 = alloca [1 x i64], align 64
%v400 = alloca [1 x i64], align 64
%v410 = alloca [16 x float], align 64
%v411 = alloca [16 x float], align 64
%v413 = alloca [1 x i64], align 64
%v448 = alloca [1 x i64], align 64
%v523 = alloca [1 x i64], align 64
%v565 = alloca [1 x i64], align 64
%v576 = alloca [1 x i64], align 64
%v657 = alloca [1 x i64], align 64
%v667 = alloca [16 x float], align 64
%v669 = alloca [16 x float], align 64
%v671 = alloca [1 x i64], align 64
%v705 = alloca [16 x float], align 64
%v707 = alloca [1 x i64], align 64
%v828 = alloca [1 x i64], align 64
%v1 = getelementptr float, ptr %scratch, i64 1152
%v2 = getelementptr float, ptr %scratch, i64 2688
%v3 = getelementptr float, ptr %scratch, i64 2944
%v4 = getelementptr float, ptr %scratch, i64 3520
%v5 = getelementptr float, ptr %scratch, i64 4032
%v6 = getelementptr float, ptr %scratch, i64 4064
%v7 = add i64 %task, 1
%v8 = mul i64 %v7, 2
%v9 = udiv i64 %v8, 2
%v10 = mul i64 %task, 2
%v11 = udiv i64 %v10, 2
store i64 %v11, ptr %v12, align 1
%v13 = icmp slt i64 %v11, %v9
br i1 %v13, label %v14, label %v15
v14:
br label %v16
v16:
%v17 = load i64, ptr %v12, align 1
store i64 0, ptr %v18, align 1
br label %v19
v19:
%v20 = load i64, ptr %v18, align 1
%v21 = mul i64 %v20, 16
%v22 = getelementptr float, ptr %scratch, i64 %v21
%v23 = icmp slt i64 %v20, 70
%v24 = select i1 %v23, i64 %v20, i64 70
%v25 = mul i64 %v17, 1704
%v26 = mul i64 %v24, 24
%v27 = add i64 %v25, %v26
%v28 = getelementptr float, ptr %tensor1, i64 %v27
%v29 = load <24 x float>, ptr %v28, align 1
%v30 = fptrunc <24 x float> %v29 to <24 x bfloat>
%v31 = bitcast <24 x bfloat> %v30 to <24 x i16>
store <24 x i16> %v31, ptr %v22, align 1
%v32 = getelementptr i16, ptr %v22, i64 24
store <8 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v32, align 1
%v33 = add i64 %v20, 1
store i64 %v33, ptr %v18, align 1
%v34 = icmp slt i64 %v33, 72
br i1 %v34, label %v19, label %v35, !llvm.loop !0
v35:
store i64 0, ptr %v36, align 1
br label %v37
v37:
%v38 = load i64, ptr %v36, align 1
%v39 = mul i64 %v38, 16
%v40 = getelementptr float, ptr %v5, i64 %v39
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v40, align 1
%v41 = add i64 %v38, 1
store i64 %v41, ptr %v36, align 1
%v42 = icmp slt i64 %v41, 2
br i1 %v42, label %v37, label %v43, !llvm.loop !1
v43:
store i64 0, ptr %v44, align 1
br label %v45
v45:
%v46 = load i64, ptr %v44, align 1
%v47 = mul i64 %v46, 2
%v48 = icmp slt i64 %v47, 70
%v49 = select i1 %v48, i64 %v47, i64 70
%v50 = mul i64 %v46, 2
%v51 = add i64 %v50, 1
%v52 = icmp slt i64 %v51, 70
%v53 = select i1 %v52, i64 %v51, i64 70
%v54 = mul i64 %v17, 1420
%v55 = mul i64 %v49, 20
%v56 = add i64 %v54, %v55
%v57 = getelementptr float, ptr %tensor2, i64 %v56
%v58 = load <16 x float>, ptr %v57, align 1
%v59 = mul i64 %v17, 1420
%v60 = mul i64 %v53, 20
%v61 = add i64 %v59, %v60
%v62 = getelementptr float, ptr %tensor2, i64 %v61
%v63 = load <16 x float>, ptr %v62, align 1
%v64 = load <16 x float>, ptr %v5, align 1
%v65 = fmul contract <16 x float> %v58, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v66 = fadd contract <16 x float> %v64, %v65
store <16 x float> %v66, ptr %v5, align 1
%v67 = load <16 x float>, ptr %v5, align 1
%v68 = fmul contract <16 x float> %v63, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v69 = fadd contract <16 x float> %v67, %v68
store <16 x float> %v69, ptr %v5, align 1
%v70 = mul i64 %v46, 32
%v71 = getelementptr float, ptr %v6, i64 %v70
%v72 = shufflevector <16 x float> %v58, <16 x float> %v63, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v73 = fptrunc <32 x float> %v72 to <32 x bfloat>
%v74 = bitcast <32 x bfloat> %v73 to <32 x i16>
%v75 = shufflevector <32 x i16> %v74, <32 x i16> %v74, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v76 = bitcast <32 x i16> %v75 to <16 x float>
store <16 x float> %v76, ptr %v71, align 1
%v77 = mul i64 %v46, 2
%v78 = icmp slt i64 %v77, 70
%v79 = select i1 %v78, i64 %v77, i64 70
%v80 = mul i64 %v46, 2
%v81 = add i64 %v80, 1
%v82 = icmp slt i64 %v81, 70
%v83 = select i1 %v82, i64 %v81, i64 70
%v84 = mul i64 %v17, 1420
%v85 = mul i64 %v79, 20
%v86 = add i64 %v84, %v85
%v87 = add i64 %v86, 16
%v88 = getelementptr float, ptr %tensor2, i64 %v87
%v89 = load <4 x float>, ptr %v88, align 1
%v90 = mul i64 %v17, 1420
%v91 = mul i64 %v83, 20
%v92 = add i64 %v90, %v91
%v93 = add i64 %v92, 16
%v94 = getelementptr float, ptr %tensor2, i64 %v93
%v95 = load <4 x float>, ptr %v94, align 1
%v96 = getelementptr float, ptr %v5, i64 16
%v97 = getelementptr float, ptr %v5, i64 16
%v98 = load <4 x float>, ptr %v97, align 1
%v99 = fmul contract <4 x float> %v89, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v100 = fadd contract <4 x float> %v98, %v99
store <4 x float> %v100, ptr %v96, align 1
%v101 = getelementptr float, ptr %v5, i64 16
%v102 = getelementptr float, ptr %v5, i64 16
%v103 = load <4 x float>, ptr %v102, align 1
%v104 = fmul contract <4 x float> %v95, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v105 = fadd contract <4 x float> %v103, %v104
store <4 x float> %v105, ptr %v101, align 1
%v106 = mul i64 %v46, 32
%v107 = add i64 %v106, 16
%v108 = getelementptr float, ptr %v6, i64 %v107
%v109 = shufflevector <4 x float> %v89, <4 x float> %v89, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>
%v110 = shufflevector <4 x float> %v95, <4 x float> %v95, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>
%v111 = shufflevector <16 x float> %v109, <16 x float> %v110, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v112 = fptrunc <32 x float> %v111 to <32 x bfloat>
%v113 = bitcast <32 x bfloat> %v112 to <32 x i16>
%v114 = shufflevector <32 x i16> %v113, <32 x i16> %v113, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v115 = bitcast <32 x i16> %v114 to <16 x float>
store <16 x float> %v115, ptr %v108, align 1
%v116 = add i64 %v46, 1
store i64 %v116, ptr %v44, align 1
%v117 = icmp slt i64 %v116, 48
br i1 %v117, label %v45, label %v118, !llvm.loop !2
v118:
store i64 0, ptr %v119, align 1
br label %v120
v120:
%v121 = load i64, ptr %v119, align 1
store i64 0, ptr %v122, align 1
br label %v123
v123:
%v124 = load i64, ptr %v122, align 1
%v125 = mul i64 %v121, 32
%v126 = add i64 %v125, %v124
%v127 = mul i64 %v126, 16
%v128 = getelementptr float, ptr %v6, i64 %v127
%v129 = load <16 x float>, ptr %v128, align 1
%v130 = getelementptr float, ptr %v128, i64 32
%v131 = load <16 x float>, ptr %v130, align 1
%v132 = getelementptr float, ptr %v128, i64 64
%v133 = load <16 x float>, ptr %v132, align 1
%v134 = getelementptr float, ptr %v128, i64 96
%v135 = load <16 x float>, ptr %v134, align 1
%v136 = getelementptr float, ptr %v128, i64 128
%v137 = load <16 x float>, ptr %v136, align 1
%v138 = getelementptr float, ptr %v128, i64 160
%v139 = load <16 x float>, ptr %v138, align 1
%v140 = getelementptr float, ptr %v128, i64 192
%v141 = load <16 x float>, ptr %v140, align 1
%v142 = getelementptr float, ptr %v128, i64 224
%v143 = load <16 x float>, ptr %v142, align 1
%v144 = getelementptr float, ptr %v128, i64 256
%v145 = load <16 x float>, ptr %v144, align 1
%v146 = getelementptr float, ptr %v128, i64 288
%v147 = load <16 x float>, ptr %v146, align 1
%v148 = getelementptr float, ptr %v128, i64 320
%v149 = load <16 x float>, ptr %v148, align 1
%v150 = getelementptr float, ptr %v128, i64 352
%v151 = load <16 x float>, ptr %v150, align 1
%v152 = getelementptr float, ptr %v128, i64 384
%v153 = load <16 x float>, ptr %v152, align 1
%v154 = getelementptr float, ptr %v128, i64 416
%v155 = load <16 x float>, ptr %v154, align 1
%v156 = getelementptr float, ptr %v128, i64 448
%v157 = load <16 x float>, ptr %v156, align 1
%v158 = getelementptr float, ptr %v128, i64 480
%v159 = load <16 x float>, ptr %v158, align 1
%v160 = shufflevector <16 x float> %v129, <16 x float> %v145, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v161 = shufflevector <16 x float> %v129, <16 x float> %v145, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v162 = shufflevector <16 x float> %v131, <16 x float> %v147, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v163 = shufflevector <16 x float> %v131, <16 x float> %v147, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v164 = shufflevector <16 x float> %v133, <16 x float> %v149, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v165 = shufflevector <16 x float> %v133, <16 x float> %v149, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v166 = shufflevector <16 x float> %v135, <16 x float> %v151, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v167 = shufflevector <16 x float> %v135, <16 x float> %v151, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v168 = shufflevector <16 x float> %v137, <16 x float> %v153, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v169 = shufflevector <16 x float> %v137, <16 x float> %v153, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v170 = shufflevector <16 x float> %v139, <16 x float> %v155, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v171 = shufflevector <16 x float> %v139, <16 x float> %v155, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v172 = shufflevector <16 x float> %v141, <16 x float> %v157, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v173 = shufflevector <16 x float> %v141, <16 x float> %v157, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v174 = shufflevector <16 x float> %v143, <16 x float> %v159, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v175 = shufflevector <16 x float> %v143, <16 x float> %v159, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v176 = shufflevector <16 x float> %v160, <16 x float> %v168, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v177 = shufflevector <16 x float> %v160, <16 x float> %v168, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v178 = shufflevector <16 x float> %v161, <16 x float> %v169, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v179 = shufflevector <16 x float> %v161, <16 x float> %v169, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v180 = shufflevector <16 x float> %v162, <16 x float> %v170, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v181 = shufflevector <16 x float> %v162, <16 x float> %v170, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v182 = shufflevector <16 x float> %v163, <16 x float> %v171, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v183 = shufflevector <16 x float> %v163, <16 x float> %v171, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v184 = shufflevector <16 x float> %v164, <16 x float> %v172, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v185 = shufflevector <16 x float> %v164, <16 x float> %v172, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v186 = shufflevector <16 x float> %v165, <16 x float> %v173, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v187 = shufflevector <16 x float> %v165, <16 x float> %v173, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v188 = shufflevector <16 x float> %v166, <16 x float> %v174, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v189 = shufflevector <16 x float> %v166, <16 x float> %v174, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v190 = shufflevector <16 x float> %v167, <16 x float> %v175, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v191 = shufflevector <16 x float> %v167, <16 x float> %v175, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v192 = shufflevector <16 x float> %v176, <16 x float> %v184, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v193 = shufflevector <16 x float> %v176, <16 x float> %v184, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v194 = shufflevector <16 x float> %v177, <16 x float> %v185, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v195 = shufflevector <16 x float> %v177, <16 x float> %v185, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v196 = shufflevector <16 x float> %v178, <16 x float> %v186, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v197 = shufflevector <16 x float> %v178, <16 x float> %v186, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v198 = shufflevector <16 x float> %v179, <16 x float> %v187, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v199 = shufflevector <16 x float> %v179, <16 x float> %v187, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v200 = shufflevector <16 x float> %v180, <16 x float> %v188, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v201 = shufflevector <16 x float> %v180, <16 x float> %v188, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v202 = shufflevector <16 x float> %v181, <16 x float> %v189, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v203 = shufflevector <16 x float> %v181, <16 x float> %v189, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v204 = shufflevector <16 x float> %v182, <16 x float> %v190, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v205 = shufflevector <16 x float> %v182, <16 x float> %v190, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v206 = shufflevector <16 x float> %v183, <16 x float> %v191, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v207 = shufflevector <16 x float> %v183, <16 x float> %v191, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v208 = shufflevector <16 x float> %v192, <16 x float> %v200, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v209 = shufflevector <16 x float> %v192, <16 x float> %v200, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v210 = shufflevector <16 x float> %v193, <16 x float> %v201, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v211 = shufflevector <16 x float> %v193, <16 x float> %v201, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v212 = shufflevector <16 x float> %v194, <16 x float> %v202, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v213 = shufflevector <16 x float> %v194, <16 x float> %v202, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v214 = shufflevector <16 x float> %v195, <16 x float> %v203, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v215 = shufflevector <16 x float> %v195, <16 x float> %v203, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v216 = shufflevector <16 x float> %v196, <16 x float> %v204, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v217 = shufflevector <16 x float> %v196, <16 x float> %v204, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v218 = shufflevector <16 x float> %v197, <16 x float> %v205, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v219 = shufflevector <16 x float> %v197, <16 x float> %v205, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v220 = shufflevector <16 x float> %v198, <16 x float> %v206, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v221 = shufflevector <16 x float> %v198, <16 x float> %v206, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v222 = shufflevector <16 x float> %v199, <16 x float> %v207, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v223 = shufflevector <16 x float> %v199, <16 x float> %v207, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v224 = mul i64 %v124, 48
%v225 = add i64 %v224, %v121
%v226 = mul i64 %v225, 16
%v227 = getelementptr float, ptr %v1, i64 %v226
store <16 x float> %v208, ptr %v227, align 1
%v228 = getelementptr float, ptr %v227, i64 48
store <16 x float> %v209, ptr %v228, align 1
%v229 = getelementptr float, ptr %v227, i64 96
store <16 x float> %v210, ptr %v229, align 1
%v230 = getelementptr float, ptr %v227, i64 144
store <16 x float> %v211, ptr %v230, align 1
%v231 = getelementptr float, ptr %v227, i64 192
store <16 x float> %v212, ptr %v231, align 1
%v232 = getelementptr float, ptr %v227, i64 240
store <16 x float> %v213, ptr %v232, align 1
%v233 = getelementptr float, ptr %v227, i64 288
store <16 x float> %v214, ptr %v233, align 1
%v234 = getelementptr float, ptr %v227, i64 336
store <16 x float> %v215, ptr %v234, align 1
%v235 = getelementptr float, ptr %v227, i64 384
store <16 x float> %v216, ptr %v235, align 1
%v236 = getelementptr float, ptr %v227, i64 432
store <16 x float> %v217, ptr %v236, align 1
%v237 = getelementptr float, ptr %v227, i64 480
store <16 x float> %v218, ptr %v237, align 1
%v238 = getelementptr float, ptr %v227, i64 528
store <16 x float> %v219, ptr %v238, align 1
%v239 = getelementptr float, ptr %v227, i64 576
store <16 x float> %v220, ptr %v239, align 1
%v240 = getelementptr float, ptr %v227, i64 624
store <16 x float> %v221, ptr %v240, align 1
%v241 = getelementptr float, ptr %v227, i64 672
store <16 x float> %v222, ptr %v241, align 1
%v242 = getelementptr float, ptr %v227, i64 720
store <16 x float> %v223, ptr %v242, align 1
%v243 = add i64 %v124, 1
store i64 %v243, ptr %v122, align 1
%v244 = icmp slt i64 %v243, 2
br i1 %v244, label %v123, label %v245, !llvm.loop !3
v245:
%v246 = add i64 %v121, 1
store i64 %v246, ptr %v119, align 1
%v247 = icmp slt i64 %v246, 3
br i1 %v247, label %v120, label %v248, !llvm.loop !4
v248:
store i64 0, ptr %v249, align 1
br label %v250
v250:
%v251 = load i64, ptr %v249, align 1
%v252 = mul i64 %v251, 16
%v253 = icmp slt i64 %v252, 21
%v254 = select i1 %v253, i64 %v252, i64 21
store i64 0, ptr %v255, align 1
br label %v256
v256:
%v257 = load i64, ptr %v255, align 1
%v258 = add i64 %v254, %v257
%v259 = mul i64 %v257, 16
%v260 = getelementptr float, ptr %v6, i64 %v259
%v261 = icmp slt i64 %v258, 36
%v262 = select i1 %v261, i64 %v258, i64 36
%v263 = mul i64 %v17, 888
%v264 = mul i64 %v262, 24
%v265 = add i64 %v263, %v264
%v266 = getelementptr float, ptr %tensor0, i64 %v265
%v267 = load <24 x float>, ptr %v266, align 1
%v268 = fptrunc <24 x float> %v267 to <24 x bfloat>
%v269 = bitcast <24 x bfloat> %v268 to <24 x i16>
store <24 x i16> %v269, ptr %v260, align 1
%v270 = getelementptr i16, ptr %v260, i64 24
store <8 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v270, align 1
%v271 = add i64 %v257, 1
store i64 %v271, ptr %v255, align 1
%v272 = icmp slt i64 %v271, 16
br i1 %v272, label %v256, label %v273, !llvm.loop !5
v273:
%v274 = load <16 x float>, ptr %v6, align 1
%v275 = getelementptr float, ptr %v6, i64 16
%v276 = load <16 x float>, ptr %v275, align 1
%v277 = getelementptr float, ptr %v6, i64 32
%v278 = load <16 x float>, ptr %v277, align 1
%v279 = getelementptr float, ptr %v6, i64 48
%v280 = load <16 x float>, ptr %v279, align 1
%v281 = getelementptr float, ptr %v6, i64 64
%v282 = load <16 x float>, ptr %v281, align 1
%v283 = getelementptr float, ptr %v6, i64 80
%v284 = load <16 x float>, ptr %v283, align 1
%v285 = getelementptr float, ptr %v6, i64 96
%v286 = load <16 x float>, ptr %v285, align 1
%v287 = getelementptr float, ptr %v6, i64 112
%v288 = load <16 x float>, ptr %v287, align 1
%v289 = getelementptr float, ptr %v6, i64 128
%v290 = load <16 x float>, ptr %v289, align 1
%v291 = getelementptr float, ptr %v6, i64 144
%v292 = load <16 x float>, ptr %v291, align 1
%v293 = getelementptr float, ptr %v6, i64 160
%v294 = load <16 x float>, ptr %v293, align 1
%v295 = getelementptr float, ptr %v6, i64 176
%v296 = load <16 x float>, ptr %v295, align 1
%v297 = getelementptr float, ptr %v6, i64 192
%v298 = load <16 x float>, ptr %v297, align 1
%v299 = getelementptr float, ptr %v6, i64 208
%v300 = load <16 x float>, ptr %v299, align 1
%v301 = getelementptr float, ptr %v6, i64 224
%v302 = load <16 x float>, ptr %v301, align 1
%v303 = getelementptr float, ptr %v6, i64 240
%v304 = load <16 x float>, ptr %v303, align 1
%v305 = shufflevector <16 x float> %v274, <16 x float> %v290, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v306 = shufflevector <16 x float> %v274, <16 x float> %v290, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v307 = shufflevector <16 x float> %v276, <16 x float> %v292, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v308 = shufflevector <16 x float> %v276, <16 x float> %v292, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v309 = shufflevector <16 x float> %v278, <16 x float> %v294, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v310 = shufflevector <16 x float> %v278, <16 x float> %v294, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v311 = shufflevector <16 x float> %v280, <16 x float> %v296, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v312 = shufflevector <16 x float> %v280, <16 x float> %v296, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v313 = shufflevector <16 x float> %v282, <16 x float> %v298, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v314 = shufflevector <16 x float> %v282, <16 x float> %v298, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v315 = shufflevector <16 x float> %v284, <16 x float> %v300, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v316 = shufflevector <16 x float> %v284, <16 x float> %v300, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v317 = shufflevector <16 x float> %v286, <16 x float> %v302, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v318 = shufflevector <16 x float> %v286, <16 x float> %v302, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v319 = shufflevector <16 x float> %v288, <16 x float> %v304, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v320 = shufflevector <16 x float> %v288, <16 x float> %v304, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v321 = shufflevector <16 x float> %v305, <16 x float> %v313, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v322 = shufflevector <16 x float> %v305, <16 x float> %v313, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v323 = shufflevector <16 x float> %v306, <16 x float> %v314, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v324 = shufflevector <16 x float> %v306, <16 x float> %v314, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v325 = shufflevector <16 x float> %v307, <16 x float> %v315, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v326 = shufflevector <16 x float> %v307, <16 x float> %v315, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v327 = shufflevector <16 x float> %v308, <16 x float> %v316, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v328 = shufflevector <16 x float> %v308, <16 x float> %v316, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v329 = shufflevector <16 x float> %v309, <16 x float> %v317, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v330 = shufflevector <16 x float> %v309, <16 x float> %v317, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v331 = shufflevector <16 x float> %v310, <16 x float> %v318, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v332 = shufflevector <16 x float> %v310, <16 x float> %v318, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v333 = shufflevector <16 x float> %v311, <16 x float> %v319, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v334 = shufflevector <16 x float> %v311, <16 x float> %v319, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v335 = shufflevector <16 x float> %v312, <16 x float> %v320, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v336 = shufflevector <16 x float> %v312, <16 x float> %v320, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v337 = shufflevector <16 x float> %v321, <16 x float> %v329, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v338 = shufflevector <16 x float> %v321, <16 x float> %v329, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v339 = shufflevector <16 x float> %v322, <16 x float> %v330, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v340 = shufflevector <16 x float> %v322, <16 x float> %v330, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v341 = shufflevector <16 x float> %v323, <16 x float> %v331, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v342 = shufflevector <16 x float> %v323, <16 x float> %v331, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v343 = shufflevector <16 x float> %v324, <16 x float> %v332, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v344 = shufflevector <16 x float> %v324, <16 x float> %v332, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v345 = shufflevector <16 x float> %v325, <16 x float> %v333, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v346 = shufflevector <16 x float> %v325, <16 x float> %v333, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v347 = shufflevector <16 x float> %v326, <16 x float> %v334, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v348 = shufflevector <16 x float> %v326, <16 x float> %v334, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v349 = shufflevector <16 x float> %v327, <16 x float> %v335, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v350 = shufflevector <16 x float> %v327, <16 x float> %v335, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v351 = shufflevector <16 x float> %v328, <16 x float> %v336, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v352 = shufflevector <16 x float> %v328, <16 x float> %v336, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v353 = shufflevector <16 x float> %v337, <16 x float> %v345, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v354 = shufflevector <16 x float> %v337, <16 x float> %v345, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v355 = shufflevector <16 x float> %v338, <16 x float> %v346, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v356 = shufflevector <16 x float> %v338, <16 x float> %v346, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v357 = shufflevector <16 x float> %v339, <16 x float> %v347, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v358 = shufflevector <16 x float> %v339, <16 x float> %v347, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v359 = shufflevector <16 x float> %v340, <16 x float> %v348, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v360 = shufflevector <16 x float> %v340, <16 x float> %v348, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v361 = shufflevector <16 x float> %v341, <16 x float> %v349, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v362 = shufflevector <16 x float> %v341, <16 x float> %v349, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v363 = shufflevector <16 x float> %v342, <16 x float> %v350, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v364 = shufflevector <16 x float> %v342, <16 x float> %v350, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v365 = shufflevector <16 x float> %v343, <16 x float> %v351, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v366 = shufflevector <16 x float> %v343, <16 x float> %v351, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v367 = shufflevector <16 x float> %v344, <16 x float> %v352, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v368 = shufflevector <16 x float> %v344, <16 x float> %v352, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
store <16 x float> %v353, ptr %v2, align 1
%v369 = getelementptr float, ptr %v2, i64 16
store <16 x float> %v354, ptr %v369, align 1
%v370 = getelementptr float, ptr %v2, i64 32
store <16 x float> %v355, ptr %v370, align 1
%v371 = getelementptr float, ptr %v2, i64 48
store <16 x float> %v356, ptr %v371, align 1
%v372 = getelementptr float, ptr %v2, i64 64
store <16 x float> %v357, ptr %v372, align 1
%v373 = getelementptr float, ptr %v2, i64 80
store <16 x float> %v358, ptr %v373, align 1
%v374 = getelementptr float, ptr %v2, i64 96
store <16 x float> %v359, ptr %v374, align 1
%v375 = getelementptr float, ptr %v2, i64 112
store <16 x float> %v360, ptr %v375, align 1
%v376 = getelementptr float, ptr %v2, i64 128
store <16 x float> %v361, ptr %v376, align 1
%v377 = getelementptr float, ptr %v2, i64 144
store <16 x float> %v362, ptr %v377, align 1
%v378 = getelementptr float, ptr %v2, i64 160
store <16 x float> %v363, ptr %v378, align 1
%v379 = getelementptr float, ptr %v2, i64 176
store <16 x float> %v364, ptr %v379, align 1
%v380 = getelementptr float, ptr %v2, i64 192
store <16 x float> %v365, ptr %v380, align 1
%v381 = getelementptr float, ptr %v2, i64 208
store <16 x float> %v366, ptr %v381, align 1
%v382 = getelementptr float, ptr %v2, i64 224
store <16 x float> %v367, ptr %v382, align 1
%v383 = getelementptr float, ptr %v2, i64 240
store <16 x float> %v368, ptr %v383, align 1
store <16 x float> <float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000>, ptr %v384, align 1
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v385, align 1
store i64 0, ptr %v386, align 1
br label %v387
v387:
%v388 = load i64, ptr %v386, align 1
%v389 = mul i64 %v388, 16
%v390 = getelementptr float, ptr %v4, i64 %v389
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v390, align 1
%v391 = add i64 %v388, 1
store i64 %v391, ptr %v386, align 1
%v392 = icmp slt i64 %v391, 32
br i1 %v392, label %v387, label %v393, !llvm.loop !6
v393:
store i64 0, ptr %v394, align 1
br label %v395
v395:
%v396 = load i64, ptr %v394, align 1
%v397 = mul i64 %v396, 36
%v398 = udiv i64 %v397, 2
%v399 = getelementptr float, ptr %v1, i64 %v398
store i64 0, ptr %v400, align 1
br label %v401
v401:
%v402 = load i64, ptr %v400, align 1
%v403 = mul i64 %v402, 2
%v404 = add i64 %v397, %v403
%v405 = mul i64 %v404, 16
%v406 = getelementptr float, ptr %scratch, i64 %v405
%v407 = mul i64 %v403, 16
%v408 = getelementptr float, ptr %v3, i64 %v407
%v409 = getelementptr float, ptr %v408, i64 16
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v410, align 1
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v411, align 1
%v412 = getelementptr float, ptr %v406, i64 16
store i64 0, ptr %v413, align 1
br label %v414
v414:
%v415 = load i64, ptr %v413, align 1
%v416 = mul i64 %v415, 16
%v417 = mul i64 %v416, 4
%v418 = getelementptr i8, ptr %v2, i64 %v417
%v419 = load <16 x i32>, ptr %v418, align 1
%v420 = getelementptr float, ptr %v406, i64 %v415
%v421 = load i32, ptr %v420, align 1
%v422 = insertelement <16 x i32> poison, i32 %v421, i32 0
%v423 = shufflevector <16 x i32> %v422, <16 x i32> %v422, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v424 = load <16 x float>, ptr %v410, align 1
%v425 = bitcast <16 x i32> %v423 to <32 x bfloat>
%v426 = bitcast <16 x i32> %v419 to <32 x bfloat>
%v427 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v424, <32 x bfloat> %v425, <32 x bfloat> %v426)
store <16 x float> %v427, ptr %v410, align 1
%v428 = getelementptr float, ptr %v412, i64 %v415
%v429 = load i32, ptr %v428, align 1
%v430 = insertelement <16 x i32> poison, i32 %v429, i32 0
%v431 = shufflevector <16 x i32> %v430, <16 x i32> %v430, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v432 = load <16 x float>, ptr %v411, align 1
%v433 = bitcast <16 x i32> %v431 to <32 x bfloat>
%v434 = bitcast <16 x i32> %v419 to <32 x bfloat>
%v435 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v432, <32 x bfloat> %v433, <32 x bfloat> %v434)
store <16 x float> %v435, ptr %v411, align 1
%v436 = add i64 %v415, 1
store i64 %v436, ptr %v413, align 1
%v437 = icmp slt i64 %v436, 12
br i1 %v437, label %v414, label %v438, !llvm.loop !7
v438:
%v439 = load <16 x float>, ptr %v410, align 1
store <16 x float> %v439, ptr %v408, align 1
%v440 = load <16 x float>, ptr %v411, align 1
store <16 x float> %v440, ptr %v409, align 1
%v441 = add i64 %v402, 1
store i64 %v441, ptr %v400, align 1
%v442 = icmp slt i64 %v441, 18
br i1 %v442, label %v401, label %v443, !llvm.loop !8
v443:
%v444 = load <16 x float>, ptr %v384, align 1
%v445 = sub i64 71, %v397
%v446 = icmp sgt i64 %v445, 36
%v447 = select i1 %v446, i64 36, i64 %v445
store i64 0, ptr %v448, align 1
%v449 = icmp sgt i64 %v447, 0
br i1 %v449, label %v450, label %v451
v450:
br label %v452
v452:
%v453 = load i64, ptr %v448, align 1
%v454 = mul i64 %v453, 16
%v455 = getelementptr float, ptr %v3, i64 %v454
%v456 = add i64 %v397, %v453
%v457 = load <16 x float>, ptr %v384, align 1
%v458 = load <16 x float>, ptr %v455, align 1
%v459 = mul i64 %v254, 71
%v460 = add i64 %v459, %v456
%v461 = getelementptr i8, ptr %tensor3, i64 %v460
%v462 = load i8, ptr %v461, align 1
%v463 = insertelement <16 x i8> poison, i8 %v462, i32 0
%v464 = getelementptr i8, ptr %v461, i64 71
%v465 = load i8, ptr %v464, align 1
%v466 = insertelement <16 x i8> %v463, i8 %v465, i32 1
%v467 = getelementptr i8, ptr %v461, i64 142
%v468 = load i8, ptr %v467, align 1
%v469 = insertelement <16 x i8> %v466, i8 %v468, i32 2
%v470 = getelementptr i8, ptr %v461, i64 213
%v471 = load i8, ptr %v470, align 1
%v472 = insertelement <16 x i8> %v469, i8 %v471, i32 3
%v473 = getelementptr i8, ptr %v461, i64 284
%v474 = load i8, ptr %v473, align 1
%v475 = insertelement <16 x i8> %v472, i8 %v474, i32 4
%v476 = getelementptr i8, ptr %v461, i64 355
%v477 = load i8, ptr %v476, align 1
%v478 = insertelement <16 x i8> %v475, i8 %v477, i32 5
%v479 = getelementptr i8, ptr %v461, i64 426
%v480 = load i8, ptr %v479, align 1
%v481 = insertelement <16 x i8> %v478, i8 %v480, i32 6
%v482 = getelementptr i8, ptr %v461, i64 497
%v483 = load i8, ptr %v482, align 1
%v484 = insertelement <16 x i8> %v481, i8 %v483, i32 7
%v485 = getelementptr i8, ptr %v461, i64 568
%v486 = load i8, ptr %v485, align 1
%v487 = insertelement <16 x i8> %v484, i8 %v486, i32 8
%v488 = getelementptr i8, ptr %v461, i64 639
%v489 = load i8, ptr %v488, align 1
%v490 = insertelement <16 x i8> %v487, i8 %v489, i32 9
%v491 = getelementptr i8, ptr %v461, i64 710
%v492 = load i8, ptr %v491, align 1
%v493 = insertelement <16 x i8> %v490, i8 %v492, i32 10
%v494 = getelementptr i8, ptr %v461, i64 781
%v495 = load i8, ptr %v494, align 1
%v496 = insertelement <16 x i8> %v493, i8 %v495, i32 11
%v497 = getelementptr i8, ptr %v461, i64 852
%v498 = load i8, ptr %v497, align 1
%v499 = insertelement <16 x i8> %v496, i8 %v498, i32 12
%v500 = getelementptr i8, ptr %v461, i64 923
%v501 = load i8, ptr %v500, align 1
%v502 = insertelement <16 x i8> %v499, i8 %v501, i32 13
%v503 = getelementptr i8, ptr %v461, i64 994
%v504 = load i8, ptr %v503, align 1
%v505 = insertelement <16 x i8> %v502, i8 %v504, i32 14
%v506 = getelementptr i8, ptr %v461, i64 1065
%v507 = load i8, ptr %v506, align 1
%v508 = insertelement <16 x i8> %v505, i8 %v507, i32 15
%v509 = uitofp <16 x i8> %v508 to <16 x float>
%v510 = insertelement <16 x float> poison, float 0x3fca20bd80000000, i32 0
%v511 = shufflevector <16 x float> %v510, <16 x float> %v510, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v512 = fmul contract <16 x float> %v458, %v511
%v513 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v512)
%v514 = fcmp une <16 x float> %v509, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v515 = insertelement <16 x float> poison, float 0xfff0000000000000, i32 0
%v516 = shufflevector <16 x float> %v515, <16 x float> %v515, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v517 = select <16 x i1> %v514, <16 x float> %v513, <16 x float> %v516
store <16 x float> %v517, ptr %v455, align 1
%v518 = fcmp olt <16 x float> %v457, %v517
%v519 = select <16 x i1> %v518, <16 x float> %v517, <16 x float> %v457
store <16 x float> %v519, ptr %v384, align 1
%v520 = add i64 %v453, 1
store i64 %v520, ptr %v448, align 1
%v521 = icmp slt i64 %v520, %v447
br i1 %v521, label %v452, label %v522, !llvm.loop !9
v522:
br label %v451
v451:
store i64 %v447, ptr %v523, align 1
%v524 = icmp slt i64 %v447, 36
br i1 %v524, label %v525, label %v526
v525:
br label %v527
v527:
%v528 = load i64, ptr %v523, align 1
%v529 = mul i64 %v528, 16
%v530 = getelementptr float, ptr %v3, i64 %v529
store <16 x float> <float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000>, ptr %v530, align 1
%v531 = add i64 %v528, 1
store i64 %v531, ptr %v523, align 1
%v532 = icmp slt i64 %v531, 36
br i1 %v532, label %v527, label %v533, !llvm.loop !10
v533:
br label %v526
v526:
%v534 = load <16 x float>, ptr %v384, align 1
%v535 = fsub contract <16 x float> %v444, %v534
%v536 = fcmp olt <16 x float> %v535, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v537 = fcmp olt <16 x float> %v535, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v538 = select <16 x i1> %v537, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v535
%v539 = fmul contract <16 x float> %v538, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v540 = fadd contract <16 x float> %v539, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v541 = fsub contract <16 x float> %v540, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v542 = fmul contract <16 x float> %v541, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v543 = fsub contract <16 x float> %v538, %v542
%v544 = fmul contract <16 x float> %v541, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v545 = fsub contract <16 x float> %v543, %v544
%v546 = fmul contract <16 x float> %v545, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v547 = fadd contract <16 x float> %v546, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v548 = fmul contract <16 x float> %v547, %v545
%v549 = fadd contract <16 x float> %v548, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v550 = fmul contract <16 x float> %v549, %v545
%v551 = fadd contract <16 x float> %v550, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v552 = fmul contract <16 x float> %v551, %v545
%v553 = fadd contract <16 x float> %v552, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v554 = fmul contract <16 x float> %v553, %v545
%v555 = fadd contract <16 x float> %v554, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v556 = fmul contract <16 x float> %v555, %v545
%v557 = fadd contract <16 x float> %v556, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v558 = bitcast <16 x float> %v540 to <16 x i32>
%v559 = shl <16 x i32> %v558, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v560 = bitcast <16 x i32> %v559 to <16 x float>
%v561 = fmul contract <16 x float> %v557, %v560
%v562 = select <16 x i1> %v536, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v561
%v563 = load <16 x float>, ptr %v385, align 1
%v564 = fmul contract <16 x float> %v563, %v562
store <16 x float> %v564, ptr %v385, align 1
store i64 0, ptr %v565, align 1
br label %v566
v566:
%v567 = load i64, ptr %v565, align 1
%v568 = mul i64 %v567, 16
%v569 = getelementptr float, ptr %v4, i64 %v568
%v570 = load <16 x float>, ptr %v569, align 1
%v571 = fmul contract <16 x float> %v570, %v562
store <16 x float> %v571, ptr %v569, align 1
%v572 = add i64 %v567, 1
store i64 %v572, ptr %v565, align 1
%v573 = icmp slt i64 %v572, 20
br i1 %v573, label %v566, label %v574, !llvm.loop !11
v574:
%v575 = load <16 x float>, ptr %v384, align 1
store i64 0, ptr %v576, align 1
br label %v577
v577:
%v578 = load i64, ptr %v576, align 1
%v579 = mul i64 %v578, 2
%v580 = mul i64 %v579, 16
%v581 = getelementptr float, ptr %v3, i64 %v580
%v582 = load <16 x float>, ptr %v581, align 1
%v583 = mul i64 %v578, 2
%v584 = add i64 %v583, 1
%v585 = mul i64 %v584, 16
%v586 = getelementptr float, ptr %v3, i64 %v585
%v587 = load <16 x float>, ptr %v586, align 1
%v588 = fsub contract <16 x float> %v582, %v575
%v589 = fcmp olt <16 x float> %v588, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v590 = fcmp olt <16 x float> %v588, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v591 = select <16 x i1> %v590, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v588
%v592 = fmul contract <16 x float> %v591, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v593 = fadd contract <16 x float> %v592, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v594 = fsub contract <16 x float> %v593, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v595 = fmul contract <16 x float> %v594, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v596 = fsub contract <16 x float> %v591, %v595
%v597 = fmul contract <16 x float> %v594, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v598 = fsub contract <16 x float> %v596, %v597
%v599 = fmul contract <16 x float> %v598, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v600 = fadd contract <16 x float> %v599, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v601 = fmul contract <16 x float> %v600, %v598
%v602 = fadd contract <16 x float> %v601, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v603 = fmul contract <16 x float> %v602, %v598
%v604 = fadd contract <16 x float> %v603, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v605 = fmul contract <16 x float> %v604, %v598
%v606 = fadd contract <16 x float> %v605, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v607 = fmul contract <16 x float> %v606, %v598
%v608 = fadd contract <16 x float> %v607, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v609 = fmul contract <16 x float> %v608, %v598
%v610 = fadd contract <16 x float> %v609, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v611 = bitcast <16 x float> %v593 to <16 x i32>
%v612 = shl <16 x i32> %v611, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v613 = bitcast <16 x i32> %v612 to <16 x float>
%v614 = fmul contract <16 x float> %v610, %v613
%v615 = select <16 x i1> %v589, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v614
%v616 = fsub contract <16 x float> %v587, %v575
%v617 = fcmp olt <16 x float> %v616, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v618 = fcmp olt <16 x float> %v616, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v619 = select <16 x i1> %v618, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v616
%v620 = fmul contract <16 x float> %v619, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v621 = fadd contract <16 x float> %v620, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v622 = fsub contract <16 x float> %v621, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v623 = fmul contract <16 x float> %v622, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v624 = fsub contract <16 x float> %v619, %v623
%v625 = fmul contract <16 x float> %v622, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v626 = fsub contract <16 x float> %v624, %v625
%v627 = fmul contract <16 x float> %v626, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v628 = fadd contract <16 x float> %v627, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v629 = fmul contract <16 x float> %v628, %v626
%v630 = fadd contract <16 x float> %v629, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v631 = fmul contract <16 x float> %v630, %v626
%v632 = fadd contract <16 x float> %v631, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v633 = fmul contract <16 x float> %v632, %v626
%v634 = fadd contract <16 x float> %v633, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v635 = fmul contract <16 x float> %v634, %v626
%v636 = fadd contract <16 x float> %v635, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v637 = fmul contract <16 x float> %v636, %v626
%v638 = fadd contract <16 x float> %v637, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v639 = bitcast <16 x float> %v621 to <16 x i32>
%v640 = shl <16 x i32> %v639, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v641 = bitcast <16 x i32> %v640 to <16 x float>
%v642 = fmul contract <16 x float> %v638, %v641
%v643 = select <16 x i1> %v617, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v642
%v644 = load <16 x float>, ptr %v385, align 1
%v645 = fadd contract <16 x float> %v615, %v643
%v646 = fadd contract <16 x float> %v644, %v645
store <16 x float> %v646, ptr %v385, align 1
%v647 = mul i64 %v578, 16
%v648 = getelementptr float, ptr %v3, i64 %v647
%v649 = shufflevector <16 x float> %v615, <16 x float> %v643, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v650 = fptrunc <32 x float> %v649 to <32 x bfloat>
%v651 = bitcast <32 x bfloat> %v650 to <32 x i16>
%v652 = shufflevector <32 x i16> %v651, <32 x i16> %v651, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v653 = bitcast <32 x i16> %v652 to <16 x float>
store <16 x float> %v653, ptr %v648, align 1
%v654 = add i64 %v578, 1
store i64 %v654, ptr %v576, align 1
%v655 = icmp slt i64 %v654, 18
br i1 %v655, label %v577, label %v656, !llvm.loop !12
v656:
store i64 0, ptr %v657, align 1
br label %v658
v658:
%v659 = load i64, ptr %v657, align 1
%v660 = mul i64 %v659, 2
%v661 = mul i64 %v660, 48
%v662 = getelementptr float, ptr %v399, i64 %v661
%v663 = mul i64 %v660, 16
%v664 = getelementptr float, ptr %v4, i64 %v663
%v665 = getelementptr float, ptr %v664, i64 16
%v666 = load <16 x float>, ptr %v664, align 1
store <16 x float> %v666, ptr %v667, align 1
%v668 = load <16 x float>, ptr %v665, align 1
store <16 x float> %v668, ptr %v669, align 1
%v670 = getelementptr float, ptr %v662, i64 48
store i64 0, ptr %v671, align 1
br label %v672
v672:
%v673 = load i64, ptr %v671, align 1
%v674 = mul i64 %v673, 16
%v675 = mul i64 %v674, 4
%v676 = getelementptr i8, ptr %v3, i64 %v675
%v677 = load <16 x i32>, ptr %v676, align 1
%v678 = getelementptr float, ptr %v662, i64 %v673
%v679 = load i32, ptr %v678, align 1
%v680 = insertelement <16 x i32> poison, i32 %v679, i32 0
%v681 = shufflevector <16 x i32> %v680, <16 x i32> %v680, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v682 = load <16 x float>, ptr %v667, align 1
%v683 = bitcast <16 x i32> %v681 to <32 x bfloat>
%v684 = bitcast <16 x i32> %v677 to <32 x bfloat>
%v685 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v682, <32 x bfloat> %v683, <32 x bfloat> %v684)
store <16 x float> %v685, ptr %v667, align 1
%v686 = getelementptr float, ptr %v670, i64 %v673
%v687 = load i32, ptr %v686, align 1
%v688 = insertelement <16 x i32> poison, i32 %v687, i32 0
%v689 = shufflevector <16 x i32> %v688, <16 x i32> %v688, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v690 = load <16 x float>, ptr %v669, align 1
%v691 = bitcast <16 x i32> %v689 to <32 x bfloat>
%v692 = bitcast <16 x i32> %v677 to <32 x bfloat>
%v693 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v690, <32 x bfloat> %v691, <32 x bfloat> %v692)
store <16 x float> %v693, ptr %v669, align 1
%v694 = add i64 %v673, 1
store i64 %v694, ptr %v671, align 1
%v695 = icmp slt i64 %v694, 18
br i1 %v695, label %v672, label %v696, !llvm.loop !13
v696:
%v697 = load <16 x float>, ptr %v667, align 1
store <16 x float> %v697, ptr %v664, align 1
%v698 = load <16 x float>, ptr %v669, align 1
store <16 x float> %v698, ptr %v665, align 1
%v699 = add i64 %v659, 1
store i64 %v699, ptr %v657, align 1
%v700 = icmp slt i64 %v699, 10
br i1 %v700, label %v658, label %v701, !llvm.loop !14
v701:
%v702 = add i64 %v396, 1
store i64 %v702, ptr %v394, align 1
%v703 = icmp slt i64 %v702, 2
br i1 %v703, label %v395, label %v704, !llvm.loop !15
v704:
%v706 = load <16 x float>, ptr %v385, align 1
store <16 x float> %v706, ptr %v705, align 1
store i64 0, ptr %v707, align 1
br label %v708
v708:
%v709 = load i64, ptr %v707, align 1
%v710 = mul i64 %v709, 16
%v711 = mul i64 %v710, 16
%v712 = getelementptr float, ptr %v4, i64 %v711
%v713 = load <16 x float>, ptr %v712, align 1
%v714 = getelementptr float, ptr %v712, i64 16
%v715 = load <16 x float>, ptr %v714, align 1
%v716 = getelementptr float, ptr %v712, i64 32
%v717 = load <16 x float>, ptr %v716, align 1
%v718 = getelementptr float, ptr %v712, i64 48
%v719 = load <16 x float>, ptr %v718, align 1
%v720 = getelementptr float, ptr %v712, i64 64
%v721 = load <16 x float>, ptr %v720, align 1
%v722 = getelementptr float, ptr %v712, i64 80
%v723 = load <16 x float>, ptr %v722, align 1
%v724 = getelementptr float, ptr %v712, i64 96
%v725 = load <16 x float>, ptr %v724, align 1
%v726 = getelementptr float, ptr %v712, i64 112
%v727 = load <16 x float>, ptr %v726, align 1
%v728 = getelementptr float, ptr %v712, i64 128
%v729 = load <16 x float>, ptr %v728, align 1
%v730 = getelementptr float, ptr %v712, i64 144
%v731 = load <16 x float>, ptr %v730, align 1
%v732 = getelementptr float, ptr %v712, i64 160
%v733 = load <16 x float>, ptr %v732, align 1
%v734 = getelementptr float, ptr %v712, i64 176
%v735 = load <16 x float>, ptr %v734, align 1
%v736 = getelementptr float, ptr %v712, i64 192
%v737 = load <16 x float>, ptr %v736, align 1
%v738 = getelementptr float, ptr %v712, i64 208
%v739 = load <16 x float>, ptr %v738, align 1
%v740 = getelementptr float, ptr %v712, i64 224
%v741 = load <16 x float>, ptr %v740, align 1
%v742 = getelementptr float, ptr %v712, i64 240
%v743 = load <16 x float>, ptr %v742, align 1
%v744 = shufflevector <16 x float> %v713, <16 x float> %v729, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v745 = shufflevector <16 x float> %v713, <16 x float> %v729, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v746 = shufflevector <16 x float> %v715, <16 x float> %v731, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v747 = shufflevector <16 x float> %v715, <16 x float> %v731, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v748 = shufflevector <16 x float> %v717, <16 x float> %v733, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v749 = shufflevector <16 x float> %v717, <16 x float> %v733, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v750 = shufflevector <16 x float> %v719, <16 x float> %v735, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v751 = shufflevector <16 x float> %v719, <16 x float> %v735, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v752 = shufflevector <16 x float> %v721, <16 x float> %v737, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v753 = shufflevector <16 x float> %v721, <16 x float> %v737, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v754 = shufflevector <16 x float> %v723, <16 x float> %v739, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v755 = shufflevector <16 x float> %v723, <16 x float> %v739, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v756 = shufflevector <16 x float> %v725, <16 x float> %v741, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v757 = shufflevector <16 x float> %v725, <16 x float> %v741, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v758 = shufflevector <16 x float> %v727, <16 x float> %v743, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v759 = shufflevector <16 x float> %v727, <16 x float> %v743, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v760 = shufflevector <16 x float> %v744, <16 x float> %v752, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v761 = shufflevector <16 x float> %v744, <16 x float> %v752, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v762 = shufflevector <16 x float> %v745, <16 x float> %v753, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v763 = shufflevector <16 x float> %v745, <16 x float> %v753, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v764 = shufflevector <16 x float> %v746, <16 x float> %v754, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v765 = shufflevector <16 x float> %v746, <16 x float> %v754, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v766 = shufflevector <16 x float> %v747, <16 x float> %v755, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v767 = shufflevector <16 x float> %v747, <16 x float> %v755, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v768 = shufflevector <16 x float> %v748, <16 x float> %v756, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v769 = shufflevector <16 x float> %v748, <16 x float> %v756, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v770 = shufflevector <16 x float> %v749, <16 x float> %v757, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v771 = shufflevector <16 x float> %v749, <16 x float> %v757, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v772 = shufflevector <16 x float> %v750, <16 x float> %v758, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v773 = shufflevector <16 x float> %v750, <16 x float> %v758, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v774 = shufflevector <16 x float> %v751, <16 x float> %v759, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v775 = shufflevector <16 x float> %v751, <16 x float> %v759, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v776 = shufflevector <16 x float> %v760, <16 x float> %v768, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v777 = shufflevector <16 x float> %v760, <16 x float> %v768, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v778 = shufflevector <16 x float> %v761, <16 x float> %v769, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v779 = shufflevector <16 x float> %v761, <16 x float> %v769, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v780 = shufflevector <16 x float> %v762, <16 x float> %v770, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v781 = shufflevector <16 x float> %v762, <16 x float> %v770, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v782 = shufflevector <16 x float> %v763, <16 x float> %v771, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v783 = shufflevector <16 x float> %v763, <16 x float> %v771, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v784 = shufflevector <16 x float> %v764, <16 x float> %v772, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v785 = shufflevector <16 x float> %v764, <16 x float> %v772, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v786 = shufflevector <16 x float> %v765, <16 x float> %v773, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v787 = shufflevector <16 x float> %v765, <16 x float> %v773, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v788 = shufflevector <16 x float> %v766, <16 x float> %v774, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v789 = shufflevector <16 x float> %v766, <16 x float> %v774, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v790 = shufflevector <16 x float> %v767, <16 x float> %v775, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v791 = shufflevector <16 x float> %v767, <16 x float> %v775, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v792 = shufflevector <16 x float> %v776, <16 x float> %v784, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v793 = shufflevector <16 x float> %v776, <16 x float> %v784, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v794 = shufflevector <16 x float> %v777, <16 x float> %v785, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v795 = shufflevector <16 x float> %v777, <16 x float> %v785, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v796 = shufflevector <16 x float> %v778, <16 x float> %v786, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v797 = shufflevector <16 x float> %v778, <16 x float> %v786, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v798 = shufflevector <16 x float> %v779, <16 x float> %v787, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v799 = shufflevector <16 x float> %v779, <16 x float> %v787, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v800 = shufflevector <16 x float> %v780, <16 x float> %v788, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v801 = shufflevector <16 x float> %v780, <16 x float> %v788, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v802 = shufflevector <16 x float> %v781, <16 x float> %v789, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v803 = shufflevector <16 x float> %v781, <16 x float> %v789, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v804 = shufflevector <16 x float> %v782, <16 x float> %v790, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v805 = shufflevector <16 x float> %v782, <16 x float> %v790, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v806 = shufflevector <16 x float> %v783, <16 x float> %v791, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v807 = shufflevector <16 x float> %v783, <16 x float> %v791, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v808 = mul i64 %v709, 16
%v809 = getelementptr float, ptr %v6, i64 %v808
store <16 x float> %v792, ptr %v809, align 1
%v810 = getelementptr float, ptr %v809, i64 32
store <16 x float> %v793, ptr %v810, align 1
%v811 = getelementptr float, ptr %v809, i64 64
store <16 x float> %v794, ptr %v811, align 1
%v812 = getelementptr float, ptr %v809, i64 96
store <16 x float> %v795, ptr %v812, align 1
%v813 = getelementptr float, ptr %v809, i64 128
store <16 x float> %v796, ptr %v813, align 1
%v814 = getelementptr float, ptr %v809, i64 160
store <16 x float> %v797, ptr %v814, align 1
%v815 = getelementptr float, ptr %v809, i64 192
store <16 x float> %v798, ptr %v815, align 1
%v816 = getelementptr float, ptr %v809, i64 224
store <16 x float> %v799, ptr %v816, align 1
%v817 = getelementptr float, ptr %v809, i64 256
store <16 x float> %v800, ptr %v817, align 1
%v818 = getelementptr float, ptr %v809, i64 288
store <16 x float> %v801, ptr %v818, align 1
%v819 = getelementptr float, ptr %v809, i64 320
store <16 x float> %v802, ptr %v819, align 1
%v820 = getelementptr float, ptr %v809, i64 352
store <16 x float> %v803, ptr %v820, align 1
%v821 = getelementptr float, ptr %v809, i64 384
store <16 x float> %v804, ptr %v821, align 1
%v822 = getelementptr float, ptr %v809, i64 416
store <16 x float> %v805, ptr %v822, align 1
%v823 = getelementptr float, ptr %v809, i64 448
store <16 x float> %v806, ptr %v823, align 1
%v824 = getelementptr float, ptr %v809, i64 480
store <16 x float> %v807, ptr %v824, align 1
%v825 = add i64 %v709, 1
store i64 %v825, ptr %v707, align 1
%v826 = icmp slt i64 %v825, 2
br i1 %v826, label %v708, label %v827, !llvm.loop !16
v827:
store i64 0, ptr %v828, align 1
br label %v829
v829:
%v830 = load i64, ptr %v828, align 1
%v831 = getelementptr float, ptr %v705, i64 %v830
%v832 = load float, ptr %v831, align 1
%v833 = mul i64 %v830, 32
%v834 = getelementptr float, ptr %v6, i64 %v833
%v835 = load <16 x float>, ptr %v834, align 1
%v836 = fdiv float 0x3ff0000000000000, %v832
%v837 = insertelement <16 x float> poison, float %v836, i32 0
%v838 = shufflevector <16 x float> %v837, <16 x float> %v837, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v839 = fmul contract <16 x float> %v835, %v838
%v840 = fcmp ogt float %v832, 0x0000000000000000
%v841 = load <16 x float>, ptr %v5, align 1
%v842 = select i1 %v840, <16 x float> %v839, <16 x float> %v841
%v843 = add i64 %v254, %v830
%v844 = mul i64 %v17, 20
%v845 = mul i64 %v843, 40
%v846 = add i64 %v844, %v845
%v847 = getelementptr float, ptr %tensor4, i64 %v846
store <16 x float> %v842, ptr %v847, align 1
%v848 = mul i64 %v830, 32
%v849 = add i64 %v848, 16
%v850 = getelementptr float, ptr %v6, i64 %v849
%v851 = load <4 x float>, ptr %v850, align 1
%v852 = fdiv float 0x3ff0000000000000, %v832
%v853 = insertelement <4 x float> poison, float %v852, i32 0
%v854 = shufflevector <4 x float> %v853, <4 x float> %v853, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v855 = fmul contract <4 x float> %v851, %v854
%v856 = fcmp ogt float %v832, 0x0000000000000000
%v857 = getelementptr float, ptr %v5, i64 16
%v858 = load <4 x float>, ptr %v857, align 1
%v859 = select i1 %v856, <4 x float> %v855, <4 x float> %v858
%v860 = add i64 %v254, %v830
%v861 = mul i64 %v17, 20
%v862 = mul i64 %v860, 40
%v863 = add i64 %v861, %v862
%v864 = add i64 %v863, 16
%v865 = getelementptr float, ptr %tensor4, i64 %v864
store <4 x float> %v859, ptr %v865, align 1
%v866 = add i64 %v830, 1
store i64 %v866, ptr %v828, align 1
%v867 = icmp slt i64 %v866, 16
br i1 %v867, label %v829, label %v868, !llvm.loop !17
v868:
%v869 = add i64 %v251, 1
store i64 %v869, ptr %v249, align 1
%v870 = icmp slt i64 %v869, 3
br i1 %v870, label %v250, label %v871, !llvm.loop !18
v871:
%v872 = add i64 %v17, 1
store i64 %v872, ptr %v12, align 1
%v873 = icmp slt i64 %v872, %v9
br i1 %v873, label %v16, label %v874, !llvm.loop !19
v874:
br label %v15
v15:
ret i32 0
}
declare <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float>, <32 x bfloat>, <32 x bfloat>)
declare <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!8 = distinct !{!8, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!9 = distinct !{!9, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!10 = distinct !{!10, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!11 = distinct !{!11, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!12 = distinct !{!12, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!13 = distinct !{!13, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!14 = distinct !{!14, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!15 = distinct !{!15, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!16 = distinct !{!16, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!17 = distinct !{!17, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!18 = distinct !{!18, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!19 = distinct !{!19, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
