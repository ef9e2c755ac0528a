define i32 @convolution(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3) nounwind {
%v1 = alloca [16 x float], align 64
%v7 = alloca [1 x i64], align 64
%v23 = alloca [1 x i64], align 64
%v33 = alloca [1 x i64], align 64
%v53 = alloca [1 x i64], align 64
%v69 = alloca [1 x i64], align 64
%v88 = alloca [1 x i64], align 64
%v91 = alloca [1 x i64], align 64
%v103 = alloca [8 x float], align 64
%v104 = alloca [8 x float], align 64
%v118 = alloca [1 x i64], align 64
%v130 = alloca [1 x i64], align 64
%v162 = alloca [1 x i64], align 64
%v2 = add i64 %task, 1
%v3 = mul i64 %v2, 4
%v4 = udiv i64 %v3, 2
%v5 = mul i64 %task, 4
%v6 = udiv i64 %v5, 2
store i64 %v6, ptr %v7, align 1
%v8 = icmp slt i64 %v6, %v4
br i1 %v8, label %v9, label %v10
v9:
br label %v11
v11:
%v12 = load i64, ptr %v7, align 1
%v13 = urem i64 %v12, 2
%v14 = udiv i64 %v12, 2
%v15 = urem i64 %v14, 2
%v16 = udiv i64 %v12, 4
%v17 = urem i64 %v16, 1
%v18 = udiv i64 %v12, 4
%v19 = mul i64 %v13, 4
%v20 = icmp slt i64 %v19, 3
%v21 = select i1 %v20, i64 %v19, i64 3
%v22 = sub i64 %v21, 1
store i64 0, ptr %v23, align 1
br label %v24
v24:
%v25 = load i64, ptr %v23, align 1
%v26 = add i64 %v22, %v25
%v27 = urem i64 %v25, 1
%v28 = mul i64 %v27, 6
%v29 = add i64 %v28, %v25
%v30 = mul i64 %v29, 7
%v31 = mul i64 %v30, 48
%v32 = getelementptr float, ptr %scratch, i64 %v31
store i64 0, ptr %v33, align 1
br label %v34
v34:
%v35 = load i64, ptr %v33, align 1
%v36 = add i64 %v35, -1
%v37 = mul i64 %v35, 48
%v38 = getelementptr float, ptr %v32, i64 %v37
%v39 = icmp sge i64 %v26, 0
%v40 = icmp slt i64 %v26, 7
%v41 = and i1 %v39, %v40
%v42 = icmp sge i64 %v36, 0
%v43 = and i1 %v41, %v42
%v44 = icmp slt i64 %v36, 5
%v45 = and i1 %v43, %v44
%v46 = mul i64 %v15, 7
%v47 = add i64 %v46, %v26
%v48 = mul i64 %v47, 5
%v49 = add i64 %v48, %v36
%v50 = mul i64 %v17, 32
br i1 %v45, label %v51, label %v52
v51:
store i64 0, ptr %v53, align 1
br label %v54
v54:
%v55 = load i64, ptr %v53, align 1
%v56 = mul i64 %v55, 8
%v57 = getelementptr float, ptr %v38, i64 %v56
%v58 = add i64 %v50, %v56
%v59 = mul i64 %v49, 32
%v60 = add i64 %v59, %v58
%v61 = getelementptr float, ptr %tensor0, i64 %v60
%v62 = load <8 x float>, ptr %v61, align 1
store <8 x float> %v62, ptr %v57, align 1
%v63 = add i64 %v55, 1
store i64 %v63, ptr %v53, align 1
%v64 = icmp slt i64 %v63, 4
br i1 %v64, label %v54, label %v65, !llvm.loop !0
v65:
br label %v52
v52:
%v66 = icmp eq i1 %v45, 0
br i1 %v66, label %v67, label %v68
v67:
store i64 0, ptr %v69, align 1
br label %v70
v70:
%v71 = load i64, ptr %v69, align 1
%v72 = mul i64 %v71, 8
%v73 = getelementptr float, ptr %v38, i64 %v72
%v74 = insertelement <8 x float> poison, float 0x0000000000000000, i32 0
%v75 = shufflevector <8 x float> %v74, <8 x float> %v74, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
store <8 x float> %v75, ptr %v73, align 1
%v76 = add i64 %v71, 1
store i64 %v76, ptr %v69, align 1
%v77 = icmp slt i64 %v76, 4
br i1 %v77, label %v70, label %v78, !llvm.loop !1
v78:
br label %v68
v68:
%v79 = add i64 %v35, 1
store i64 %v79, ptr %v33, align 1
%v80 = icmp slt i64 %v79, 7
br i1 %v80, label %v34, label %v81, !llvm.loop !2
v81:
%v82 = add i64 %v25, 1
store i64 %v82, ptr %v23, align 1
%v83 = icmp slt i64 %v82, 6
br i1 %v83, label %v24, label %v84, !llvm.loop !3
v84:
%v85 = mul i64 %v15, 7
%v86 = add i64 %v85, %v21
%v87 = mul i64 %v86, 5
store i64 0, ptr %v88, align 1
br label %v89
v89:
%v90 = load i64, ptr %v88, align 1
store i64 0, ptr %v91, align 1
br label %v92
v92:
%v93 = load i64, ptr %v91, align 1
%v94 = mul i64 %v93, 2
%v95 = mul i64 %v17, 3
%v96 = add i64 %v95, %v90
%v97 = mul i64 %v96, 9216
%v98 = getelementptr i8, ptr %tensor1, i64 %v97
%v99 = mul i64 %v93, 922
%v100 = add i64 %v99, 9216
%v101 = getelementptr i8, ptr %v98, i64 %v100
%v102 = getelementptr float, ptr %v1, i64 8
store <8 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v103, align 1
store <8 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v104, align 1
%v105 = udiv i64 %v94, 5
%v106 = mul i64 %v105, 336
%v107 = urem i64 %v94, 5
%v108 = mul i64 %v107, 48
%v109 = add i64 %v106, %v108
%v110 = getelementptr float, ptr %scratch, i64 %v109
%v111 = add i64 %v94, 1
%v112 = udiv i64 %v111, 5
%v113 = mul i64 %v112, 336
%v114 = urem i64 %v111, 5
%v115 = mul i64 %v114, 48
%v116 = add i64 %v113, %v115
%v117 = getelementptr float, ptr %scratch, i64 %v116
store i64 0, ptr %v118, align 1
br label %v119
v119:
%v120 = load i64, ptr %v118, align 1
%v121 = udiv i64 %v120, 3
%v122 = urem i64 %v121, 1
%v123 = mul i64 %v122, 6
%v124 = add i64 %v123, %v121
%v125 = mul i64 %v124, 7
%v126 = mul i64 %v125, 48
%v127 = urem i64 %v120, 3
%v128 = mul i64 %v127, 48
%v129 = add i64 %v126, %v128
store i64 0, ptr %v130, align 1
br label %v131
v131:
%v132 = load i64, ptr %v130, align 1
%v133 = mul i64 %v120, 32
%v134 = add i64 %v133, %v132
%v135 = mul i64 %v134, 4
%v136 = getelementptr i8, ptr %v101, i64 %v135
call void @llvm.prefetch.p0(ptr %v136, i32 0, i32 2, i32 1)
%v137 = add i64 %v129, %v132
%v138 = mul i64 %v134, 8
%v139 = mul i64 %v138, 4
%v140 = getelementptr i8, ptr %v98, i64 %v139
%v141 = load <8 x float>, ptr %v140, align 1
%v142 = getelementptr float, ptr %v110, i64 %v137
%v143 = load float, ptr %v142, align 1
%v144 = insertelement <8 x float> poison, float %v143, i32 0
%v145 = shufflevector <8 x float> %v144, <8 x float> %v144, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v146 = load <8 x float>, ptr %v103, align 1
%v147 = call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %v145, <8 x float> %v141, <8 x float> %v146)
store <8 x float> %v147, ptr %v103, align 1
%v148 = getelementptr float, ptr %v117, i64 %v137
%v149 = load float, ptr %v148, align 1
%v150 = insertelement <8 x float> poison, float %v149, i32 0
%v151 = shufflevector <8 x float> %v150, <8 x float> %v150, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v152 = load <8 x float>, ptr %v104, align 1
%v153 = call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %v151, <8 x float> %v141, <8 x float> %v152)
store <8 x float> %v153, ptr %v104, align 1
%v154 = add i64 %v132, 1
store i64 %v154, ptr %v130, align 1
%v155 = icmp slt i64 %v154, 32
br i1 %v155, label %v131, label %v156, !llvm.loop !4
v156:
%v157 = add i64 %v120, 1
store i64 %v157, ptr %v118, align 1
%v158 = icmp slt i64 %v157, 9
br i1 %v158, label %v119, label %v159, !llvm.loop !5
v159:
%v160 = load <8 x float>, ptr %v103, align 1
store <8 x float> %v160, ptr %v1, align 1
%v161 = load <8 x float>, ptr %v104, align 1
store <8 x float> %v161, ptr %v102, align 1
store i64 0, ptr %v162, align 1
br label %v163
v163:
%v164 = load i64, ptr %v162, align 1
%v165 = add i64 %v94, %v164
%v166 = add i64 %v87, %v165
%v167 = icmp slt i64 %v90, 2
br i1 %v167, label %v168, label %v169
v168:
%v170 = mul i64 %v164, 8
%v171 = getelementptr float, ptr %v1, i64 %v170
%v172 = load <8 x float>, ptr %v171, align 1
%v173 = mul i64 %v17, 19
%v174 = mul i64 %v90, 8
%v175 = add i64 %v173, %v174
%v176 = mul i64 %v166, 19
%v177 = add i64 %v176, %v175
%v178 = getelementptr float, ptr %tensor2, i64 %v177
%v179 = load <8 x float>, ptr %v178, align 1
%v180 = fadd contract <8 x float> %v172, %v179
%v181 = fcmp une float 0x0000000000000000, 0x0000000000000000
%v182 = insertelement <8 x float> poison, float 0x0000000000000000, i32 0
%v183 = shufflevector <8 x float> %v182, <8 x float> %v182, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v184 = fcmp olt <8 x float> %v180, %v183
%v185 = insertelement <8 x float> poison, float 0x0000000000000000, i32 0
%v186 = shufflevector <8 x float> %v185, <8 x float> %v185, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v187 = select <8 x i1> %v184, <8 x float> %v186, <8 x float> %v180
%v188 = insertelement <8 x float> poison, float 0x0000000000000000, i32 0
%v189 = shufflevector <8 x float> %v188, <8 x float> %v188, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v190 = select i1 %v181, <8 x float> %v189, <8 x float> %v187
%v191 = mul i64 %v166, 19
%v192 = add i64 %v191, %v175
%v193 = getelementptr float, ptr %tensor3, i64 %v192
store <8 x float> %v190, ptr %v193, align 1
br label %v169
v169:
%v194 = icmp sge i64 %v90, 2
br i1 %v194, label %v195, label %v196
v195:
%v197 = mul i64 %v164, 8
%v198 = getelementptr float, ptr %v1, i64 %v197
%v199 = load <3 x float>, ptr %v198, align 1
%v200 = mul i64 %v17, 19
%v201 = mul i64 %v90, 8
%v202 = add i64 %v200, %v201
%v203 = mul i64 %v166, 19
%v204 = add i64 %v203, %v202
%v205 = getelementptr float, ptr %tensor2, i64 %v204
%v206 = load <3 x float>, ptr %v205, align 1
%v207 = fadd contract <3 x float> %v199, %v206
%v208 = fcmp une float 0x0000000000000000, 0x0000000000000000
%v209 = insertelement <3 x float> poison, float 0x0000000000000000, i32 0
%v210 = shufflevector <3 x float> %v209, <3 x float> %v209, <3 x i32> <i32 0, i32 0, i32 0>
%v211 = fcmp olt <3 x float> %v207, %v210
%v212 = insertelement <3 x float> poison, float 0x0000000000000000, i32 0
%v213 = shufflevector <3 x float> %v212, <3 x float> %v212, <3 x i32> <i32 0, i32 0, i32 0>
%v214 = select <3 x i1> %v211, <3 x float> %v213, <3 x float> %v207
%v215 = insertelement <3 x float> poison, float 0x0000000000000000, i32 0
%v216 = shufflevector <3 x float> %v215, <3 x float> %v215, <3 x i32> <i32 0, i32 0, i32 0>
%v217 = select i1 %v208, <3 x float> %v216, <3 x float> %v214
%v218 = mul i64 %v166, 19
%v219 = add i64 %v218, %v202
%v220 = getelementptr float, ptr %tensor3, i64 %v219
store <3 x float> %v217, ptr %v220, align 1
br label %v196
v196:
%v221 = add i64 %v164, 1
store i64 %v221, ptr %v162, align 1
%v222 = icmp slt i64 %v221, 2
br i1 %v222, label %v163, label %v223, !llvm.loop !6
v223:
%v224 = add i64 %v93, 1
store i64 %v224, ptr %v91, align 1
%v225 = icmp slt i64 %v224, 10
br i1 %v225, label %v92, label %v226, !llvm.loop !7
v226:
%v227 = add i64 %v90, 1
store i64 %v227, ptr %v88, align 1
%v228 = icmp slt i64 %v227, 3
br i1 %v228, label %v89, label %v229, !llvm.loop !8
v229:
%v230 = add i64 %v12, 1
store i64 %v230, ptr %v7, align 1
%v231 = icmp slt i64 %v230, %v4
br i1 %v231, label %v11, label %v232, !llvm.loop !9
v232:
br label %v10
v10:
ret i32 0
}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare <8 x float> @llvm.fmuladd.v8f32(<8 x float>, <8 x float>, <8 x float>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!8 = distinct !{!8, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!9 = distinct !{!9, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
